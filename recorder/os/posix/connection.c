#include "recorder/os/connection.h"

#include "base/os/file.h"

#include <fcntl.h>
#include <sys/socket.h>

bool tl_send(int connection, tl_bytes bytes) {
    return send(connection, bytes.data, bytes.size, MSG_NOSIGNAL) == (ssize_t)bytes.size &&
           fcntl(connection, F_SETFL, 0) == 0;
}

bool tl_await_bytes(int connection, int milliseconds) {
    return tl_os_wait_for_input(connection, milliseconds);
}

size_t tl_receive(int connection, void *buffer, size_t capacity) {
    int64_t size = tl_os_read(connection, buffer, capacity);
    return size > 0 ? (size_t)size : 0;
}

void tl_stop_receiving(int connection) {
    shutdown(connection, SHUT_RD);
}

void tl_break_off(int connection) {
    shutdown(connection, SHUT_RDWR);
}

void tl_disconnect(int connection) {
    tl_os_close(connection);
}
