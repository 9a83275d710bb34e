cmake_minimum_required(VERSION 3.15)
project(squall_cufft LANGUAGES CXX)

include(${SQUALL_PLUGINS_CMAKE})

add_plugin(cufft native/cufft/transform.cpp)
