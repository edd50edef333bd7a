salmesh_tests(salmesh_io)
