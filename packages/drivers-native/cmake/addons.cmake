# What drivers and plug-ins have in common: the dialect, and a .node file in the package's dist folder.
set(SQUALL_NATIVE ${CMAKE_CURRENT_LIST_DIR}/../native)
set(SQUALL_ADDON_FOLDER ${PROJECT_SOURCE_DIR}/dist CACHE PATH "Where the addons go")

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# `base` is the library of objects that it shares with others of its kind.
function(add_addon name base)
  add_library(${name} SHARED ${ARGN})
  target_link_libraries(${name} PRIVATE ${base})
  # The generator expression stops multi-configuration generators from adding a folder.
  set(output "$<1:${SQUALL_ADDON_FOLDER}>")
  set_target_properties(${name} PROPERTIES
    PREFIX "" SUFFIX ".node" LIBRARY_OUTPUT_DIRECTORY ${output} RUNTIME_OUTPUT_DIRECTORY ${output})
endfunction()
