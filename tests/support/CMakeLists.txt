salmesh_module(test_support salmesh_encode salmesh_system PkgConfig::cmocka)
