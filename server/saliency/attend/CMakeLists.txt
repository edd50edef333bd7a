salmesh_module(attend salmesh_base PkgConfig::cjson)
