pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

# salmesh_tests(DEPENDENCY...): each test_*.c of the current folder becomes a cmocka program.
function(salmesh_tests)
  file(GLOB sources CONFIGURE_DEPENDS test_*.c)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR}/tests ${CMAKE_CURRENT_SOURCE_DIR})
  string(REPLACE "/" "_" folder ${folder})
  foreach(source IN LISTS sources)
    get_filename_component(stem ${source} NAME_WE)
    string(REPLACE "test_" "test_${folder}_" name ${stem})
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE salmesh_test_support PkgConfig::cmocka ${ARGN})
    target_compile_definitions(${name} PRIVATE SALMESH_COMMAND="$<TARGET_FILE:salmesh>"
                                               SALMESH_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    add_test(NAME ${name} COMMAND ${name})
  endforeach()
endfunction()

salmesh_add_subfolders()
