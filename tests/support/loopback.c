#include "tests/support/loopback.h"

#include <arpa/inet.h>
#include <math.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <time.h>
#include <unistd.h>

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void sleep_seconds(double seconds) { wait_readable(-1, seconds); }

static int open_socket(unsigned port, struct sockaddr_in *address) {
    *address = (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons((uint16_t)port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int descriptor = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), on = 1;
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    return descriptor;
}

int loopback_listen(unsigned *port) {
    struct sockaddr_in address;
    socklen_t size = sizeof address;
    int descriptor = open_socket(*port, &address);
    if (bind(descriptor, (struct sockaddr *)&address, size) || listen(descriptor, SOMAXCONN) ||
        getsockname(descriptor, (struct sockaddr *)&address, &size)) {
        close(descriptor);
        return -1;
    }
    *port = ntohs(address.sin_port);
    return descriptor;
}

int loopback_connect(unsigned port) {
    struct sockaddr_in address;
    int descriptor = open_socket(port, &address);
    if (!connect(descriptor, (struct sockaddr *)&address, sizeof address)) return descriptor;
    close(descriptor);
    return -1;
}

bool loopback_await(unsigned port) {
    for (double end = seconds_now() + 60; seconds_now() < end; sleep_seconds(0.02)) {
        int descriptor = loopback_connect(port);
        if (descriptor >= 0) return !close(descriptor);
    }
    return false;
}

bool send_all(int socket, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t sent = send(socket, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
        if (sent < 0) return false;
        done += (size_t)sent;
    }
    return true;
}

bool wait_readable(int descriptor, double seconds) {
    return poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, (int)ceil(fmax(seconds, 0) * 1000)) > 0;
}
