file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(train_priors ${sources})
target_link_libraries(train_priors PRIVATE salmesh_encode)
