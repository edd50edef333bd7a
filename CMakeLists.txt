cmake_minimum_required(VERSION 3.20)
project(salmesh VERSION 1.0.0 LANGUAGES C DESCRIPTION "Streams 3D scans over thin links in the fewest bytes")

include(cmake/Module.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(common)
add_subdirectory(proto)
add_subdirectory(server)
add_subdirectory(client)
add_subdirectory(tools)

option(SALMESH_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
if(SALMESH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
