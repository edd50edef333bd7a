salmesh_module(base m)
