/* Asks a server which models it has. */
#pragma once

#include "client/transport/address.h"
#include "common/base/bytes.h"

/* Blocks. Appends the JSON of REPLY_CATALOGUE to `out`. `ca_file` may be NULL. */
bool catalogue_download(const server_address *address, const char *token, const char *ca_file, byte_buffer *out,
                        failure *why);
