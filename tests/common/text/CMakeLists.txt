salmesh_tests(salmesh_text)
