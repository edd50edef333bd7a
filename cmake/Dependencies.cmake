# Libraries that several folders use. A library with one user is found in that folder.

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(cjson REQUIRED IMPORTED_TARGET libcjson)
pkg_check_modules(popt REQUIRED IMPORTED_TARGET popt)
pkg_check_modules(uv REQUIRED IMPORTED_TARGET libuv)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
