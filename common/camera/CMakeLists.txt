salmesh_module(camera salmesh_mesh salmesh_text PkgConfig::cjson)
