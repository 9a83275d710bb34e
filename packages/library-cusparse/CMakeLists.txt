cmake_minimum_required(VERSION 3.15)
project(squall_cusparse LANGUAGES CXX)

include(${SQUALL_PLUGINS_CMAKE})

add_plugin(cusparse native/cusparse/products.cpp)
