# Libraries that several folders use. A library with one user is found in that folder.

# The client needs nothing else, and only this header.
find_path(SALMESH_XXHASH_INCLUDE xxhash.h REQUIRED)
include_directories(SYSTEM ${SALMESH_XXHASH_INCLUDE})

if(SALMESH_TRANSPORT)
  find_package(PkgConfig REQUIRED)
  find_package(Threads REQUIRED)
  pkg_check_modules(uv REQUIRED IMPORTED_TARGET libuv)
endif()

if(SALMESH_TOOLS)
  pkg_check_modules(cjson REQUIRED IMPORTED_TARGET libcjson)
  pkg_check_modules(popt REQUIRED IMPORTED_TARGET popt)
  pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
endif()
