salmesh_tests(salmesh_walk)
