salmesh_module(operation salmesh_system salmesh_text PkgConfig::cjson)
