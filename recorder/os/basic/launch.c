#include "base/os/time.h"
#include "recorder/os/basic/keeper.h"
#include "recorder/os/connection.h"

#include <errno.h>

enum {
    CONNECT_EVERY_MS = 10
};

static int connect_to_keeper(const char *address, int keeper) {
    for (tl_proc_stat stat; tl_read_proc_stat(keeper, &stat); tl_os_sleep_ms(CONNECT_EVERY_MS)) {
        int owner = 0, channel = tl_connect(&(tl_process){.socket = address}, &owner);
        if (channel >= 0 && owner == keeper) return channel;
        if (channel >= 0) tl_disconnect(channel);
    }
    errno = ECHILD;
    return -1;
}

bool tl_start_launch(tl_arena *arena, const tl_launch_plan *plan, tl_launch *launch) {
    *launch = (tl_launch){.arena = arena, .channel = -1, .status = -1};
    const char *port = tl_new_port_name(arena), *address = port ? tl_address_of_port(arena, port) : NULL;
    int keeper = address ? tl_start_keeper(arena, plan, port) : -1;
    if (keeper < 0 || (launch->channel = connect_to_keeper(address, keeper)) < 0)
        return tl_fail_errno(arena->diag, "start", plan->command.items[0]);
    launch->keeper = keeper;
    return true;
}

bool tl_send_note(int channel, tl_note note) {
    return channel >= 0 && tl_send(channel, (tl_bytes){(const uint8_t *)&note, sizeof note});
}

bool tl_receive_note(int channel, tl_note *note) {
    size_t size = 0;
    for (size_t added = 1; added && size < sizeof *note; size += added)
        added = tl_receive(channel, (uint8_t *)note + size, sizeof *note - size);
    return size == sizeof *note;
}

void tl_poll_launch(tl_launch *launch) {
    while (launch->channel >= 0 && !launch->keeper_has_ended && tl_await_bytes(launch->channel, 0)) {
        tl_note note;
        if (tl_receive_note(launch->channel, &note)) {
            tl_take_note(launch, &note);
            continue;
        }
        launch->exited = launch->keeper_has_ended = true;
        tl_reap_keeper(launch->keeper);
    }
}
