/* A real client and a real server session, joined in memory and in virtual time. */
#pragma once

#include "server/session/session.h"
#include "tests/support/models.h"

#include <salmesh/client.h>

typedef struct {
    model *packed;
    offer *source;
} served_model;

/* Takes over `packed`. */
served_model served_model_create(model *packed);
void served_model_free(served_model *served);

/* Names the model if the settings do not. */
salmesh_client *client_with(salmesh_settings settings);

typedef struct {
    offer *source;
    session *server;
    salmesh_client *client;
    double now;
    byte_buffer heard; /* all that the server has sent */
} conversation;

conversation conversation_begin(const served_model *served, salmesh_client *client);

/* Passes the client's requests up and at most `capacity` bytes down. False when the server has nothing to send. */
bool conversation_step(conversation *talk, size_t capacity);

/* Steps until `bytes` more have come, or the server has nothing to send. */
void conversation_run(conversation *talk, size_t bytes);

/* Drops the connection, and leaves the client. */
void conversation_end(conversation *talk);

/* A whole connection of at most `bytes`. Returns how many came. */
size_t converse(const served_model *served, salmesh_client *client, size_t bytes);

/* Free it with mesh_free. */
mesh client_mesh(salmesh_client *client);
