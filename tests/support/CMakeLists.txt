salmesh_module(test_support salmesh_mesh salmesh_system PkgConfig::cmocka)
