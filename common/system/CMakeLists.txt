salmesh_module(system salmesh_base Threads::Threads)
