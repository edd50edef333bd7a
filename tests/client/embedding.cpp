// A C++ application that packs, serves and fetches through the public libraries alone. It writes sheet.smsh.
#include <salmesh/client.h>
#include <salmesh/server.h>
#include <salmesh/transport.h>

#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <uv.h>
#include <vector>

namespace {

salmesh_error error;

void require(bool condition) {
    if (condition) return;
    std::fprintf(stderr, "embedding: %s\n", error.message);
    std::_Exit(EXIT_FAILURE);
}

void pack_sheet() {
    constexpr uint32_t side = 24;
    std::vector<float> positions;
    std::vector<uint32_t> indices;
    for (uint32_t v = 0; v < side * side; v++) {
        const uint32_t x = v % side, y = v / side;
        positions.insert(positions.end(), {float(x), float(y), std::sin(0.3f * float(x + y))});
        if (x && y) indices.insert(indices.end(), {v, v - 1, v - side, v - 1, v - side - 1, v - side});
    }
    salmesh_mesh sheet{{}, side * side, uint32_t(indices.size() / 3), positions.data(), nullptr, indices.data()};
    require(salmesh_pack_mesh(&sheet, "sheet.smsh", nullptr, &error));
    indices[0] = side * side;
    require(!salmesh_pack_mesh(&sheet, "sheet.smsh", nullptr, nullptr));
}

void fetch_sheet(const char *address) {
    salmesh_settings wanted{};
    wanted.model = "sheet";
    salmesh_client *client = salmesh_client_create(&wanted, &error);
    require(client);
    salmesh_transport_settings route{};
    route.address = address;
    route.on_end = [](void *, const salmesh_error *cause) {
        if (cause) error = *cause;
    };
    salmesh_transport *transport = salmesh_transport_open(uv_default_loop(), client, &route, &error);
    require(transport);
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
    require(salmesh_client_status(client).state == SALMESH_COMPLETE);
    salmesh_transport_close(transport);
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
    salmesh_client_free(client);
}

} // namespace

int main() {
    std::signal(SIGPIPE, SIG_IGN);
    pack_sheet();
    const char *paths[] = {"sheet.smsh", nullptr};
    salmesh_server_settings settings{};
    settings.paths = paths;
    settings.listen = "127.0.0.1:0";
    salmesh_server *server = salmesh_server_open(&settings, &error);
    require(server);
    std::thread serving(salmesh_server_run, server);
    fetch_sheet(salmesh_server_address(server));
    salmesh_server_stop(server);
    serving.join();
    salmesh_server_close(server);
}
