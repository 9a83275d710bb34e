# Defines add_plugin, for a package that brings a vendor's library to the CUDA driver. It needs nothing of Node's.
set(SQUALL_NATIVE ${CMAKE_CURRENT_LIST_DIR}/../native)
set(SQUALL_ADDON_FOLDER ${PROJECT_SOURCE_DIR}/dist CACHE PATH "Where the plug-ins go")

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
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
  add_library(${name} SHARED ${ARGN})
  target_link_libraries(${name} PRIVATE provider)
  set(output "$<1:${SQUALL_ADDON_FOLDER}>")
  set_target_properties(${name} PROPERTIES
    PREFIX "" SUFFIX ".node" LIBRARY_OUTPUT_DIRECTORY ${output} RUNTIME_OUTPUT_DIRECTORY ${output})
endfunction()
