salmesh_tests(salmesh_mesh)
