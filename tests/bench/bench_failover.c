/* Two servers behind the shipped HAProxy configuration. Each round kills the one that `salmesh fetch` is reading from.
 */
#include "common/base/random.h"
#include "common/system/file.h"
#include "tests/bench/serving.h"
#include "tests/support/scratch.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

static const double STREAM_SECONDS = 0.6;

static double read_metric(const server_process *s, const char *line_start) {
    static const char question[] = "GET /metrics HTTP/1.0\r\n\r\n";
    char text[8192] = "";
    int socket = loopback_connect(s->http_port);
    require(send_all(socket, question, strlen(question)) && recv(socket, text, sizeof text - 1, MSG_WAITALL) > 0,
            "asking for metrics");
    close(socket);
    const char *line = strstr(text, line_start);
    require(line, line_start);
    return strtod(line + strlen(line_start), NULL);
}

static double bytes_sent(const server_process *s) { return read_metric(s, "\nsalmesh_sent_bytes_total "); }

static const char *export_address(const char *variable, unsigned port) {
    char address[32];
    snprintf(address, sizeof address, "127.0.0.1:%u", port);
    setenv(variable, address, 1);
    return getenv(variable);
}

static unsigned free_port(void) {
    unsigned port = 0;
    close(loopback_listen(&port));
    return port;
}

static bool files_are_equal(const char *first, const char *second) {
    byte_buffer a = {0}, b = {0};
    failure why;
    bool equal = file_read(first, &a, &why) && file_read(second, &b, &why) && a.count == b.count &&
                 !memcmp(a.items, b.items, a.count);
    free(a.items);
    free(b.items);
    return equal;
}

/* Waits until one server has sent `bytes` more than in `before`, and gives its index. */
static int await_progress(subject pair[2], const double before[2], double bytes) {
    for (double end = seconds_now() + 60; seconds_now() < end; sleep_seconds(0.01))
        for (int i = 0; i < 2; i++)
            if (bytes_sent(&pair[i].server) - before[i] > bytes) return i;
    require(false, "seeing the stream advance");
    return 0;
}

int main(int argc, char **argv) {
    require(argc == 5, "bench_failover SALMESH MODEL.smsh deploy/haproxy.cfg KILLS");
    subject pair[2] = {subject_serve(argv[1], argv[2]), subject_serve(argv[1], argv[2])};
    const char *streams[2] = {export_address("SALMESH_ONE", pair[0].server.port),
                              export_address("SALMESH_TWO", pair[1].server.port)};
    const char *webs[2] = {export_address("SALMESH_ONE_HTTP", pair[0].server.http_port),
                           export_address("SALMESH_TWO_HTTP", pair[1].server.http_port)};
    unsigned front = free_port();
    char sources[2][400], rate[32];
    snprintf(sources[0], sizeof sources[0], "%s/%s", export_address("SALMESH_FRONT", front), pair[0].name);
    snprintf(sources[1], sizeof sources[1], "ws://%s/%s", export_address("SALMESH_FRONT_HTTP", free_port()),
             pair[0].name);
    snprintf(rate, sizeof rate, "%.0f", 8 * (double)pair[0].summary.stream_bytes / STREAM_SECONDS);
    int quiet = open("/dev/null", O_WRONLY | O_CLOEXEC);
    pid_t balancer = process_start((const char *[]){"haproxy", "-db", "-f", argv[3], NULL}, quiet, quiet);
    require(loopback_await(front), "starting haproxy");
    const char *expected = scratch_path("unpacked.ply"), *fetched = scratch_path("fetched.ply");
    require(!process_end(
                process_start((const char *[]){argv[1], "unpack", argv[2], "-o", expected, NULL}, quiet, quiet), 0),
            "unpacking");

    long kills = 0, identical = 0, rounds = 0;
    for (uint64_t seed = 1; kills < strtol(argv[4], NULL, 10); rounds++) {
        unlink(fetched);
        const double before[2] = {bytes_sent(&pair[0].server), bytes_sent(&pair[1].server)};
        pid_t fetch = process_start(
            (const char *[]){argv[1], "fetch", sources[rounds % 2], "--rate", rate, "-o", fetched, NULL}, quiet, quiet);
        int victim = await_progress(pair, before, 0.7 * random_unit(&seed) * (double)pair[0].summary.stream_bytes);
        process_end(pair[victim].server.pid, SIGKILL);
        identical += !process_end(fetch, 0) && files_are_equal(expected, fetched);
        /* A kill that came too late to matter does not count. */
        kills += bytes_sent(&pair[!victim].server) > before[!victim];
        require(server_start(&pair[victim].server, argv[1], NULL,
                             (const char *[]){argv[2], "--listen", streams[victim], "--http", webs[victim], NULL}),
                "restarting the server");
        require(rounds < 2 * kills + 10, "resuming on the other server");
    }
    printf("%ld kills in mid-stream, over TCP and WebSocket: %ld of %ld meshes identical to the unpacked one\n", kills,
           identical, rounds);
    process_end(balancer, SIGTERM);
    for (int i = 0; i < 2; i++) server_process_stop(&pair[i].server);
    return identical != rounds;
}
