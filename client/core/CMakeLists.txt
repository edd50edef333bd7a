salmesh_module(client salmesh_codec salmesh_proto)
target_include_directories(salmesh_client PUBLIC ${PROJECT_SOURCE_DIR}/client/include)
