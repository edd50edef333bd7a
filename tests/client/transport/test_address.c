#include "client/transport/address.h"
#include "common/base/array.h"
#include "tests/support/testing.h"

static void addresses_are_read_as_people_write_them(void **state) {
    (void)state;
    static const struct {
        const char *text, *host;
        uint16_t port;
        bool is_websocket, is_secure;
        const char *path;
    } cases[] = {{"localhost", "localhost", 7447, false, false, "/stream"},
                 {"tcp://[::1]:80/", "::1", 80, false, false, "/stream"},
                 {"ws://scans.test", "scans.test", 80, true, false, "/stream"},
                 {"WSS://scans.test/museum/", "scans.test", 443, true, true, "/museum/stream"},
                 {"http://127.0.0.1:8080/", "127.0.0.1", 8080, true, false, "/stream"},
                 {"https://scans.test", "scans.test", 443, true, true, "/stream"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        server_address address;
        failure why;
        assert_true(server_address_parse(&address, cases[i].text, &why));
        assert_string_equal(address.host, cases[i].host);
        assert_string_equal(address.path, cases[i].path);
        assert_int_equal(address.port, cases[i].port);
        assert_int_equal(address.is_websocket, cases[i].is_websocket);
        assert_int_equal(address.is_secure, cases[i].is_secure);
    }
}

static void other_text_is_refused(void **state) {
    (void)state;
    static const char *const cases[] = {"",           ":80",       "host:",        "host:0",
                                        "host:65536", "host:8o",   "[::1:80",      "::1:80",
                                        "ws://",      "ftp://a:1", "host:80/path", "ws://a\r\nCookie:b"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        server_address address;
        failure why;
        if (server_address_parse(&address, cases[i], &why)) fail_msg("'%s' was accepted", cases[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(addresses_are_read_as_people_write_them),
                                       cmocka_unit_test(other_text_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
