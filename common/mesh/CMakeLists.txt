salmesh_module(mesh salmesh_base)
