cmake_minimum_required(VERSION 3.15)
project(squall_cublas LANGUAGES CXX)

include(${SQUALL_PLUGINS_CMAKE})

add_plugin(cublas native/cublas/gemv.cpp)
add_plugin(cublaslt native/cublas/gemm.cpp)
