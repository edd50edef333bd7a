/* One client on three links: loopback beside nginx, a long fast link, and a thin one with deep buffers. */
#include "common/base/random.h"
#include "common/system/file.h"
#include "tests/bench/serving.h"
#include "tests/support/models.h"
#include "tests/support/relay.h"
#include "tests/support/scratch.h"

#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

enum { DOWNLOADS = 301, TURNS = 30 };

static double time_salmesh(const subject *s, uint64_t *bytes) {
    stream_client c = {0};
    double start = seconds_now();
    stream_client_connect(&c, s->server.port, hello_for(s->name));
    require(stream_client_await(&c, REPLY_COMPLETE), "fetching the model");
    double elapsed = seconds_now() - start;
    *bytes = c.received;
    stream_client_free(&c);
    return elapsed;
}

static double time_nginx(unsigned port, uint64_t bytes) {
    static const char question[] = "GET /stream HTTP/1.0\r\n\r\n";
    char buffer[1 << 16];
    double start = seconds_now();
    int socket = loopback_connect(port);
    send_all(socket, question, strlen(question));
    uint64_t received = 0;
    for (ssize_t size; (size = recv(socket, buffer, sizeof buffer, 0)) > 0;) received += (uint64_t)size;
    double elapsed = seconds_now() - start;
    close(socket);
    require(received > bytes, "fetching from nginx");
    return elapsed;
}

static pid_t start_nginx(unsigned *port, uint64_t bytes) {
    close(loopback_listen(port));
    char *settings;
    const char *folder = scratch_folder("nginx");
    int length = asprintf(
        &settings,
        "daemon off; master_process off; pid pid; events {}\n"
        "http { access_log off; sendfile on; tcp_nopush on; server { listen 127.0.0.1:%u; root .; }\n"
        "client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .; }\n",
        *port);
    void *content = calloc(bytes, 1);
    failure why = {"out of memory"};
    require(length > 0 && content && file_write(scratch_path("nginx/nginx.conf"), settings, (size_t)length, &why) &&
                file_write(scratch_path("nginx/stream"), content, bytes, &why),
            why.message);
    free(settings);
    free(content);
    pid_t nginx =
        process_start((const char *[]){"nginx", "-e", "stderr", "-p", folder, "-c", "nginx.conf", NULL}, -1, -1);
    require(loopback_await(*port), "starting nginx");
    return nginx;
}

static void race_nginx(const subject *s) {
    uint64_t bytes;
    time_salmesh(s, &bytes);
    unsigned port = 0;
    pid_t nginx = start_nginx(&port, bytes);
    double ours[DOWNLOADS], theirs[DOWNLOADS];
    for (int i = 0; i < DOWNLOADS; i++) {
        ours[i] = time_salmesh(s, &bytes);
        theirs[i] = time_nginx(port, bytes);
    }
    process_end(nginx, SIGTERM);
    double our_time = percentile(ours, DOWNLOADS, 0.5), their_time = percentile(theirs, DOWNLOADS, 0.5);
    printf("%.0f kB over loopback, median of %d: salmesh %.3f ms, nginx %.3f ms: %.2f of nginx's speed\n",
           (double)bytes / 1e3, DOWNLOADS, 1000 * our_time, 1000 * their_time, their_time / our_time);
}

/* A scan is all there within eight round trips, so this codes a generated surface far more finely than any needs. */
static subject serve_long_model(const char *program) {
    byte_buffer file = model_file_from_recipe((model_recipe){.levels = 8, .error = 1e-8f}, NULL);
    const char *path = scratch_path("long.smsh");
    failure why;
    require(file_write(path, file.items, file.count, &why), why.message);
    free(file.items);
    return subject_serve(program, path);
}

static void fill_long_link(const subject *s, request hello) {
    const relay_settings link = {.rate = 10e6 / 8, .round_trip = 0.2};
    relay *r = relay_start(s->server.port, link);
    stream_client c = {0};
    double settled = seconds_now() + 8 * link.round_trip;
    uint64_t early = 0;
    stream_client_connect(&c, relay_port(r), hello);
    while (!c.counts[REPLY_COMPLETE]) {
        require(stream_client_read(&c), "fetching through the relay");
        if (seconds_now() < settled) early = c.received;
    }
    double rest = seconds_now() - settled;
    require(rest > link.round_trip, "outlasting eight round trips");
    printf("10 Mbit/s, 200 ms, %s a camera: %.1f%% full over the %.1f s after eight round trips\n",
           hello.has_view ? "with" : "without", 100 * (double)(c.received - early) / rest / link.rate, rest);
    stream_client_free(&c);
    relay_stop(r);
}

static void read_for(stream_client *c, double seconds) {
    for (double end = seconds_now() + seconds; seconds_now() < end && wait_readable(c->socket, end - seconds_now());)
        require(stream_client_read(c), "reading the stream");
}

/* Every third turn comes in the first moments of a new stream. */
static void turn_on_thin_link(const subject *s, double round_trip) {
    relay *r = relay_start(s->server.port, (relay_settings){.rate = 32e3 / 8, .round_trip = round_trip});
    stream_client c = {0};
    double waits[TURNS];
    uint64_t seed = 1;
    for (uint32_t turn = 0; turn < TURNS; turn++) {
        if (turn % 3 == 0) {
            stream_client_connect(&c, relay_port(r), subject_hello(s, turn));
            require(stream_client_read(&c), "starting a stream");
        }
        read_for(&c, (turn % 3 ? 1.5 : 0.3) * random_unit(&seed));
        double asked = seconds_now();
        stream_client_say(&c, subject_camera(s, turn + 1, 0));
        require(stream_client_await_view(&c, turn + 1), "getting data for a camera");
        waits[turn] = seconds_now() - asked - round_trip;
    }
    printf("32 kbit/s, %.0f ms: a camera's first increment comes a round trip plus %.0f ms (median), %.0f ms (worst of "
           "%d)\n",
           1000 * round_trip, 1000 * percentile(waits, TURNS, 0.5), 1000 * percentile(waits, TURNS, 1), TURNS);
    stream_client_free(&c);
    relay_stop(r);
}

int main(int argc, char **argv) {
    require(argc == 3 || argc == 4, "bench_links SALMESH MODEL.smsh [nginx|long|thin]");
    subject s = subject_serve(argv[1], argv[2]);
    if (argc == 3 || !strcmp(argv[3], "nginx")) race_nginx(&s);
    if (argc == 3 || !strcmp(argv[3], "long")) {
        subject generated = serve_long_model(argv[1]);
        race_nginx(&generated);
        fill_long_link(&generated, hello_for(generated.name));
        fill_long_link(&generated, subject_hello(&generated, 0));
        require(!server_process_stop(&generated.server), "stopping the server cleanly");
    }
    static const double round_trips[] = {0, 0.1, 0.6};
    for (size_t i = 0; i < COUNT_OF(round_trips) && (argc == 3 || !strcmp(argv[3], "thin")); i++)
        turn_on_thin_link(&s, round_trips[i]);
    return server_process_stop(&s.server);
}
