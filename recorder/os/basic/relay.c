// Without a helper process: the session's own thread does the copying.
#include "recorder/ipc/relay.h"

#include "base/os/file.h"
#include "recorder/os/connection.h"

#include <errno.h>

bool tl_start_copying_relay(int connection, int file, tl_relay *relay) {
    *relay = (tl_relay){.channel = connection, .file = file};
    return true;
}

bool tl_start_watching_relay(int connection, int target_pid, tl_relay *relay) {
    (void)connection, (void)target_pid, (void)relay;
    return true;
}

size_t tl_read_relayed(tl_relay *relay, uint8_t *buffer, size_t capacity) {
    size_t size = relay->has_ended ? 0 : tl_receive(relay->channel, buffer, capacity);
    if (!tl_os_write_all(relay->file, buffer, size)) {
        relay->write_error = errno;
        tl_break_off(relay->channel);
    }
    relay->has_ended = !size || relay->write_error;
    return relay->has_ended ? 0 : size;
}

void tl_end_relay(tl_relay *relay) {
    (void)relay;
}
