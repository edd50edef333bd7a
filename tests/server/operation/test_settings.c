#include "common/system/file.h"
#include "server/operation/log.h"
#include "server/operation/tokens.h"
#include "tests/support/scratch.h"
#include "tests/support/testing.h"

#include <string.h>
#include <unistd.h>

static const char *write_text(const char *name, const char *text) {
    failure why;
    assert_true(file_write(scratch_path(name), text, strlen(text), &why));
    return scratch_path(name);
}

static void a_file_sets_what_it_names(void **state) {
    (void)state;
    const char *path =
        write_text("a.json", "\xEF\xBB\xBF{\"paths\": [\"models\", \"/srv/b.ply\"],\r\n \"origins\": \"https://a.org\","
                             "\"client_rate\": \"2Mbit\", \"total_rate\": 8000, \"idle_timeout\": \"2min\","
                             "\"listen\": \"[::1]:9\", \"log_connections\": false}\r\n");
    server_settings settings = server_settings_default();
    failure why;
    assert_true(server_settings_read(&settings, path, &why));
    assert_string_equal(settings.paths.items[0], scratch_path("models"));
    assert_string_equal(settings.paths.items[1], "/srv/b.ply");
    assert_string_equal(settings.origins.items[0], "https://a.org");
    assert_string_equal(settings.listen, "[::1]:9");
    assert_true(settings.client_rate == 250000 && settings.total_rate == 1000 && settings.idle_timeout == 120);
    assert_true(!settings.log_connections && settings.handshake_timeout == server_settings_default().handshake_timeout);
    server_settings_free(&settings);
}

static void mistakes_are_named(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"{\"token_file\": \"t\"}", "token_file: there is no such setting"},
        {"{\n\"http\": \":80\",\n}", "line 3"},
        {"", "line 1"},
        {"[]", "expected a JSON object"},
        {"{\"max_connections\": -1}", "max_connections: expected a whole number"},
        {"{\"client_rate\": \"fast\"}", "client_rate: "},
        {"{\"paths\": [3]}", "paths: expected some text"},
        {"{\"http\": \":1\", \"http\": \":2\"}", "http: it is set twice"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        server_settings settings = server_settings_default();
        failure why;
        assert_false(server_settings_read(&settings, write_text("bad.json", cases[i][0]), &why));
        assert_non_null(strstr(why.message, "bad.json"));
        if (!strstr(why.message, cases[i][1])) fail_msg("%s", why.message);
        server_settings_free(&settings);
    }
}

static bool load_tokens(const char *text, token_set *set, failure *why) {
    server_settings settings = {0};
    setting_set(&settings.tokens_file, write_text("tokens", text));
    bool ok = tokens_load(set, &settings, why);
    server_settings_free(&settings);
    return ok;
}

static void only_whole_tokens_are_accepted(void **state) {
    (void)state;
    token_set set = {0};
    failure why;
    assert_true(tokens_accept(&set, ""));
    assert_false(load_tokens("# none yet\n\n", &set, &why));
    assert_false(load_tokens("hunter two\n", &set, &why));
    assert_null(strstr(why.message, "hunter"));

    assert_true(load_tokens("\xEF\xBB\xBF"
                            "alpha \r\n\r\n# old\r\n  beta",
                            &set, &why));
    assert_true(tokens_accept(&set, "alpha") && tokens_accept(&set, "beta"));
    static const char *const wrong[] = {"", "alph", "alphas", "ALPHA", "# old", "#"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) assert_false(tokens_accept(&set, wrong[i]));
    free(set.items);
}

static void a_full_log_drops_whole_lines_instead_of_blocking(void **state) {
    (void)state;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    event_log log = {ends[1], 0};
    for (int i = 0; i < 20000 && !log.dropped; i++)
        LOG_EVENT(&log, "info", "test", {"name", .text = "a\"\nb"}, {"n", .number = 2});
    assert_int_equal(log.dropped, 1);
    char text[200] = "";
    assert_true(read(ends[0], text, sizeof text - 1) > 0);
    assert_non_null(strstr(text, "\"event\":\"test\",\"name\":\"a\\\"\\nb\",\"n\":2}\n{\"time\""));
    close(ends[0]);
    close(ends[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_sets_what_it_names),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(only_whole_tokens_are_accepted),
        cmocka_unit_test(a_full_log_drops_whole_lines_instead_of_blocking),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
