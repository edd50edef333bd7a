salmesh_add_subfolders()

add_executable(test_client_embedding embedding.cpp)
target_link_libraries(test_client_embedding PRIVATE salmesh::server salmesh::transport PkgConfig::uv Threads::Threads)
add_test(NAME test_client_embedding COMMAND test_client_embedding)
