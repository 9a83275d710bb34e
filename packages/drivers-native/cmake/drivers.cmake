# Defines add_driver, for this package and for each backend that has an addon of its own.
include(${CMAKE_CURRENT_LIST_DIR}/addons.cmake)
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
  add_addon(${name} common ${ARGN})
endfunction()

if(MSVC AND CMAKE_JS_NODELIB_DEF AND CMAKE_JS_NODELIB_TARGET)
  execute_process(COMMAND
    ${CMAKE_AR} /def:${CMAKE_JS_NODELIB_DEF} /out:${CMAKE_JS_NODELIB_TARGET} ${CMAKE_STATIC_LINKER_FLAGS})
endif()
