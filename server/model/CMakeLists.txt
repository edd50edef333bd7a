salmesh_module(model salmesh_codec salmesh_system PkgConfig::zstd)
