# Defines add_driver, for this package and for each backend that has an addon of its own.
set(SQUALL_NATIVE ${CMAKE_CURRENT_LIST_DIR}/../native)
set(SQUALL_ADDON_FOLDER ${PROJECT_SOURCE_DIR}/dist CACHE PATH "Where the addons go")

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
find_package(Threads REQUIRED)

# Everything that touches Node-API is the same for every driver, and is compiled once.
add_library(common OBJECT
  ${SQUALL_NATIVE}/common/addon.cpp
  ${SQUALL_NATIVE}/common/commands.cpp
  ${SQUALL_NATIVE}/common/host_memory.cpp
  ${SQUALL_NATIVE}/common/job_queue.cpp
  ${SQUALL_NATIVE}/common/library.cpp
  ${CMAKE_JS_SRC})
target_include_directories(common PUBLIC ${SQUALL_NATIVE})
target_include_directories(common SYSTEM PRIVATE ${CMAKE_JS_INC})
# Without the last definition, an error thrown in a worker that is being terminated aborts the process.
target_compile_definitions(common PUBLIC
  NAPI_VERSION=8 NAPI_CPP_EXCEPTIONS NOMINMAX NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS)
target_link_libraries(common PUBLIC Threads::Threads ${CMAKE_DL_LIBS} ${CMAKE_JS_LIB})
if(NOT MSVC)
  target_compile_options(common PUBLIC -Wall -Wextra -Wconversion)
endif()

function(add_driver name)
  add_library(${name} SHARED ${ARGN})
  target_link_libraries(${name} PRIVATE common)
  # The generator expression stops multi-configuration generators from adding a folder.
  set(output "$<1:${SQUALL_ADDON_FOLDER}>")
  set_target_properties(${name} PROPERTIES
    PREFIX "" SUFFIX ".node" LIBRARY_OUTPUT_DIRECTORY ${output} RUNTIME_OUTPUT_DIRECTORY ${output})
endfunction()

if(MSVC AND CMAKE_JS_NODELIB_DEF AND CMAKE_JS_NODELIB_TARGET)
  execute_process(COMMAND
    ${CMAKE_AR} /def:${CMAKE_JS_NODELIB_DEF} /out:${CMAKE_JS_NODELIB_TARGET} ${CMAKE_STATIC_LINKER_FLAGS})
endif()
