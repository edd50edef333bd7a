salmesh_module(codec salmesh_mesh)
