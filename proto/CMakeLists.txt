salmesh_module(proto salmesh_mesh)
