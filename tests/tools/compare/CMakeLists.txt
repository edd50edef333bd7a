salmesh_tests(PkgConfig::cjson)
