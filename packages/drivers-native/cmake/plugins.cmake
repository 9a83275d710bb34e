# Defines add_plugin, for a package that brings a vendor's library to the CUDA driver. It needs nothing of Node's.
include(${CMAKE_CURRENT_LIST_DIR}/addons.cmake)
# A plug-in only passes arguments on, so optimising it would gain nothing but a longer build.
set(CMAKE_CXX_FLAGS_RELEASE "")

add_library(provider OBJECT ${SQUALL_NATIVE}/library/provider.cpp ${SQUALL_NATIVE}/common/library.cpp)
target_include_directories(provider PUBLIC ${SQUALL_NATIVE})
target_compile_definitions(provider PUBLIC NOMINMAX)
target_link_libraries(provider PUBLIC ${CMAKE_DL_LIBS})
if(NOT MSVC)
  target_compile_options(provider PUBLIC -Wall -Wextra -Wconversion)
endif()

function(add_plugin name)
  add_addon(${name} provider ${ARGN})
endfunction()
