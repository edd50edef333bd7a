/* Streams a model over a plain socket, and prints what a renderer would upload.
 *     cc stream_mesh.c $(pkg-config --cflags --libs salmesh-client) -o stream_mesh
 *     ./stream_mesh localhost 7447 bunny */
#include <netdb.h>
#include <salmesh/client.h>
#include <stdio.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int connect_to(const char *host, const char *port) {
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM}, *found;
    if (getaddrinfo(host, port, &hints, &found)) return -1;
    int server = -1;
    for (const struct addrinfo *a = found; a && server < 0; a = a->ai_next) {
        server = socket(a->ai_family, a->ai_socktype, 0);
        if (server < 0 || !connect(server, a->ai_addr, a->ai_addrlen)) continue;
        close(server);
        server = -1;
    }
    freeaddrinfo(found);
    return server;
}

/* A renderer calls glBufferSubData for each range, and draws 3 * triangle_count indices. */
static void upload(const salmesh_buffers *mesh, const salmesh_status *status) {
    unsigned vertices = 0;
    for (uint32_t i = 0; i < mesh->changed_vertex_ranges; i++) vertices += mesh->changed_vertices[i].count;
    if (vertices)
        printf("%3.0f%%: %u triangles, %u of %u vertices to upload%s\n", 100 * status->progress, mesh->triangle_count,
               vertices, mesh->vertex_count, status->view_is_sharp ? ", sharp" : "");
}

static bool stream(salmesh_client *client, int server, salmesh_error *error) {
    salmesh_client_connect(client, now());
    for (salmesh_status status = {0}; status.state != SALMESH_COMPLETE;) {
        char bytes[1 << 16];
        for (size_t size; (size = salmesh_client_send(client, bytes, sizeof bytes, now()));)
            send(server, bytes, size, MSG_NOSIGNAL); /* if it fails, so will recv */
        ssize_t size = recv(server, bytes, sizeof bytes, 0);
        salmesh_buffers mesh;
        if (size <= 0 || !salmesh_client_receive(client, bytes, (size_t)size, now(), error) ||
            !salmesh_client_update(client, &mesh, error))
            return false;
        status = salmesh_client_status(client);
        upload(&mesh, &status);
    }
    return true;
}

int main(int argc, char **argv) {
    if (argc != 4) {
        fputs("usage: stream_mesh HOST PORT MODEL\n", stderr);
        return 2;
    }
    salmesh_error error = {"no connection to the server"};
    salmesh_camera camera = {.eye = {0, 0, 3}}; /* salmesh_client_set_camera moves it at any time */
    salmesh_client *client = salmesh_client_create(&(salmesh_settings){.model = argv[3], .camera = &camera}, &error);
    int server = connect_to(argv[1], argv[2]);
    bool complete = client && server >= 0 && stream(client, server, &error);
    if (complete)
        printf("complete: %zu triangles\n", salmesh_client_status(client).triangles);
    else
        fprintf(stderr, "stream_mesh: %s\n", error.message);
    if (server >= 0) close(server);
    salmesh_client_free(client);
    return !complete;
}
