/* How the server treats clients over TCP: good, slow, hostile and unwelcome ones. */
#include "server/net/server.h"
#include "tests/server/net/fixture.h"
#include "tests/support/relay.h"

#include <pthread.h>
#include <signal.h>

static const double LOW[3] = {-1, -1, -1}, HIGH[3] = {1, 1, 1};

static request camera_request(uint32_t serial) {
    return (request){.kind = REQUEST_CAMERA, .serial = serial, .view = camera_near(LOW, HIGH, 0.7, serial)};
}

static void silent_and_flooding_clients_hold_up_no_one(void **state) {
    (void)state;
    serve_with("");
    stream_client mute = {0}, deaf = {.withholds_acks = true}, flood = {.decodes = true};
    assert_true(stream_client_connect(&mute, served.port, (request){0}));
    assert_true(stream_client_connect(&deaf, served.port, hello_for("one")));
    assert_true(stream_client_connect(&flood, served.port, hello_for("one")));
    for (uint32_t serial = 1; serial <= 5000; serial++) stream_client_say(&flood, camera_request(serial));
    assert_int_equal(fetch_hash(hello_for("one")), sample_hashes[0]);
    while (flood.values[REPLY_VIEW] != 5000) assert_true(stream_client_read(&flood));
    assert_in_range(flood.counts[REPLY_VIEW], 1, 500);
    assert_int_equal(finish_stream(&flood), sample_hashes[0]);
    stream_client_free(&mute);
    stream_client_free(&deaf);
}

/* The delays themselves are tested in virtual time. The bound here leaves room for a machine that stalls. */
static void a_deep_buffer_is_not_filled(void **state) {
    (void)state;
    serve_with("");
    relay *slow = relay_start(served.port, (relay_settings){.rate = 4000});
    stream_client c = {0};
    request hello = hello_for("one");
    hello.view = camera_request(0).view;
    hello.has_view = true;
    assert_true(stream_client_connect(&c, relay_port(slow), hello));
    while (c.received < 2000) assert_true(stream_client_read(&c));
    assert_in_range(relay_bytes_from_server(slow) - c.received, 0, 6000);
    stream_client_say(&c, camera_request(1));
    assert_true(stream_client_await_view(&c, 1));
    stream_client_free(&c);
    relay_stop(slow);
}

static void the_byte_limit_bounds_what_crosses_the_socket(void **state) {
    (void)state;
    serve_with("");
    relay *counter = relay_start(served.port, (relay_settings){.round_trip = 0.004});
    stream_client c = {.decodes = true};
    request hello = hello_for("one");
    hello.byte_limit = 3000;
    assert_true(stream_client_connect(&c, relay_port(counter), hello));
    while (stream_client_read(&c)) continue;
    assert_true(c.counts[REPLY_LIMIT] || c.received == hello.byte_limit);
    assert_in_range(c.received, 2500, 3000);
    assert_int_equal(relay_bytes_from_server(counter), c.received);
    stream_client_free(&c);
    relay_stop(counter);
}

static void passing_a_limit_gets_a_reason(void **state) {
    (void)state;
    serve_with("\"max_connections\": 1,");
    stream_client first = {0};
    assert_true(stream_client_connect(&first, served.port, hello_for("one")) &&
                stream_client_await(&first, REPLY_HEAD));
    expect_refusal(hello_for("one"), REFUSAL_BUSY, "limit of 1 connections");
    stream_client_free(&first);
    assert_int_equal(server_process_stop(&served), 0);

    serve_with("\"handshake_timeout\": \"50ms\",");
    expect_refusal((request){0}, REFUSAL_TIMEOUT, "no hello");
}

static void tokens_guard_models_and_stay_out_of_the_log(void **state) {
    (void)state;
    put_file("tokens", "sesame\n", 7);
    serve_with("\"tokens_file\": \"tokens\",");
    request hello = hello_for("one");
    expect_refusal(hello, REFUSAL_TOKEN, "needs a token");
    expect_refusal(hello_for("absent"), REFUSAL_TOKEN, "needs a token");
    expect_refusal((request){.kind = REQUEST_LIST, .token = "sesam"}, REFUSAL_TOKEN, "does not accept");
    snprintf(hello.token, sizeof hello.token, "sesame");
    assert_int_equal(fetch_hash(hello), sample_hashes[0]);
    assert_int_equal(server_process_stop(&served), 0);
    assert_true(log_contains("\"outcome\":\"token\"") && log_contains("\"outcome\":\"complete\""));
    assert_false(log_contains("sesam"));
}

static void the_total_rate_is_capped_and_shared(void **state) {
    (void)state;
    double start = seconds_now();
    serve_with("\"total_rate\": \"40kB/s\",");
    stream_client pair[2] = {{.decodes = true}, {.decodes = true}};
    for (int i = 0; i < 2; i++) assert_true(stream_client_connect(&pair[i], served.port, hello_for("one")));
    while (pair[0].received < 8000 || pair[1].received < 8000) {
        assert_true(stream_client_read(&pair[pair[1].received < pair[0].received]));
        assert_true((double)(pair[0].received + pair[1].received) <= 40000 * (seconds_now() - start));
    }
    for (int i = 0; i < 2; i++) stream_client_free(&pair[i]);
}

static void a_stopping_server_sends_its_clients_on_to_another(void **state) {
    (void)state;
    serve_with("");
    stream_client c = {.decodes = true, .withholds_acks = true};
    assert_true(stream_client_connect(&c, served.port, hello_for("one")) && stream_client_await(&c, REPLY_INCREMENT));
    kill(served.pid, SIGINT);
    assert_true(stream_client_await(&c, REPLY_REFUSAL));
    assert_int_equal(c.values[REPLY_REFUSAL], REFUSAL_STOPPING);
    stream_client_disconnect(&c);
    assert_int_equal(process_end(served.pid, 0), 0);

    serve_with("");
    c.withholds_acks = false;
    assert_true(stream_client_connect(&c, served.port, hello_for("one")) && stream_client_await(&c, REPLY_RESUMED));
    assert_int_equal(finish_stream(&c), sample_hashes[0]);
}

static void *run_server(void *s) {
    server_run(s);
    return NULL;
}

static void it_runs_as_a_library_and_defaults_to_loopback(void **state) {
    (void)state;
    server_settings settings = server_settings_default();
    setting_add(&settings.paths, own_path("models"));
    setting_set(&settings.listen, "0");
    failure why;
    server *s = server_open(&settings, (server_host){.log_descriptor = -1}, &why);
    assert_non_null(s);
    assert_contains(server_stream_address(s), "127.0.0.1:");
    assert_null(server_http_address(s));
    served.port = (unsigned)strtoul(strchr(server_stream_address(s), ':') + 1, NULL, 10);

    setting_set(&settings.listen, server_stream_address(s));
    assert_null(server_open(&settings, (server_host){.log_descriptor = -1}, &why));
    assert_contains(why.message, "already in use");

    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, run_server, s), 0);
    assert_int_equal(fetch_hash(hello_for("one")), sample_hashes[0]);
    server_stop(s);
    pthread_join(thread, NULL);
    server_close(s);
    server_settings_free(&settings);
}

int main(void) {
    signal(SIGPIPE, SIG_IGN);
    const struct CMUnitTest tests[] = {
        SERVER_TEST(silent_and_flooding_clients_hold_up_no_one),
        SERVER_TEST(a_deep_buffer_is_not_filled),
        SERVER_TEST(the_byte_limit_bounds_what_crosses_the_socket),
        SERVER_TEST(passing_a_limit_gets_a_reason),
        SERVER_TEST(tokens_guard_models_and_stay_out_of_the_log),
        SERVER_TEST(the_total_rate_is_capped_and_shared),
        SERVER_TEST(a_stopping_server_sends_its_clients_on_to_another),
        SERVER_TEST(it_runs_as_a_library_and_defaults_to_loopback),
    };
    return cmocka_run_group_tests(tests, make_samples, NULL);
}
