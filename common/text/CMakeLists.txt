salmesh_module(text salmesh_system)
