/* bench_live_update MODEL.smsh: what one increment costs a client that brings its GPU buffers up to date after each,
 * as the mesh grows. The time for each vertex that changes should not grow with it. */
#include "tests/client/support/conversation.h"

#include <stdio.h>
#include <time.h>

typedef struct {
    double seconds;
    size_t increments, vertices;
} tally;

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void time_reply(salmesh_client *client, const uint8_t *bytes, size_t size, tally *sum) {
    salmesh_buffers buffers;
    double start = cpu_seconds();
    if (!salmesh_client_receive(client, bytes, size, 0, NULL) || !salmesh_client_update(client, &buffers, NULL))
        abort();
    sum->seconds += cpu_seconds() - start;
    sum->increments++;
    for (uint32_t i = 0; i < buffers.changed_vertex_ranges; i++) sum->vertices += buffers.changed_vertices[i].count;
}

static void print_row(const salmesh_client *client, const tally *sum) {
    salmesh_status status = salmesh_client_status(client);
    printf("| %llu | %zu | %zu | %.3f | %.0f |\n", (unsigned long long)status.bytes, status.triangles,
           sum->vertices / sum->increments, 1e3 * sum->seconds / (double)sum->increments,
           1e9 * sum->seconds / (double)sum->vertices);
}

static void time_stream(const byte_buffer *stream) {
    salmesh_client *client = client_with((salmesh_settings){0});
    salmesh_client_connect(client, 0);
    puts("| Bytes | Triangles | Vertices changed by an increment | ms an increment | ns a changed vertex |\n"
         "|---|---|---|---|---|");
    byte_reader in = read_bytes(stream->items, stream->count);
    framer frames = {0};
    reply message;
    failure why;
    tally sum = {0};
    size_t next_row = 4000;
    for (const uint8_t *start = in.next; reply_read(&frames, &in, &message, &why) == READ_MESSAGE; start = in.next) {
        time_reply(client, start, (size_t)(in.next - start), &sum);
        if (!sum.vertices || (bytes_left(&in) && (size_t)(in.next - stream->items) < next_row)) continue;
        print_row(client, &sum);
        sum = (tally){0};
        next_row *= 4;
    }
    framer_free(&frames);
    salmesh_client_free(client);
}

int main(int argc, char **argv) {
    failure why = {"usage: bench_live_update MODEL.smsh"};
    model *packed = argc == 2 ? model_load(argv[1], &why) : NULL;
    if (!packed) return fprintf(stderr, "%s\n", why.message), EXIT_FAILURE;
    served_model served = served_model_create(packed);
    conversation talk = conversation_begin(&served, client_with((salmesh_settings){0}));
    conversation_run(&talk, SIZE_MAX);
    time_stream(&talk.heard);
    salmesh_client_free(talk.client);
    conversation_end(&talk);
    served_model_free(&served);
    return EXIT_SUCCESS;
}
