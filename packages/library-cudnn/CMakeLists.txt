cmake_minimum_required(VERSION 3.15)
project(squall_cudnn LANGUAGES CXX)

include(${SQUALL_PLUGINS_CMAKE})

add_plugin(cudnn native/cudnn/session.cpp native/cudnn/layers.cpp native/cudnn/graph.cpp native/cudnn/convolution.cpp native/cudnn/attention.cpp)
