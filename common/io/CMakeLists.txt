find_package(PNG REQUIRED)
find_package(JPEG REQUIRED)

salmesh_module(io salmesh_mesh salmesh_system)
file(GLOB readers CONFIGURE_DEPENDS */*.c */*.cpp)
target_sources(salmesh_io PRIVATE ${readers})
target_link_libraries(salmesh_io PRIVATE PNG::PNG JPEG::JPEG PkgConfig::cjson)
