salmesh_module(camera salmesh_mesh salmesh_system PkgConfig::cjson)
