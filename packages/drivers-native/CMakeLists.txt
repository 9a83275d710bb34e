cmake_minimum_required(VERSION 3.15)
project(squall_drivers LANGUAGES CXX)

include(cmake/drivers.cmake)

add_driver(cuda native/cuda/device.cpp native/cuda/driver.cpp native/cuda/graphs.cpp native/cuda/instruments.cpp
  native/cuda/libraries.cpp native/cuda/nvrtc.cpp native/cuda/queue.cpp native/common/overlap.cpp)
add_driver(opencl native/opencl/command_queue.cpp native/opencl/device.cpp native/opencl/driver.cpp
  native/opencl/errors.cpp native/common/signal_guard.cpp)
