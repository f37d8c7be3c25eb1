#include "recorder/ipc/target.h"

#include "base/units.h"
#include "recorder/os/connection.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SERVER_COMMAND_SET = 0xff,
    REPLY_OK = 0,
    COOKIE_SIZE = 16,
    LONGEST_COMMAND_LINE = 28000,
    EXIT_ALLOWANCE_MS = 2000
};

#define UNKNOWN_COMMAND 0x80131385U

// A process closes its sockets a little before it is gone.
static bool is_ending(const tl_process *process) {
    for (int waited = 0; waited < EXIT_ALLOWANCE_MS; waited += TL_WAIT_SLICE_MS) {
        if (!tl_process_state(process)) return true;
        tl_os_sleep_ms(TL_WAIT_SLICE_MS);
    }
    return false;
}

bool tl_fail_disconnected(tl_diag *diag, const tl_target *target) {
    if (is_ending(&target->process)) return tl_fail_process_ended(diag, &target->process);
    return tl_fail(diag, TL_ERROR_ATTACH_FAILED,
                   "process %d closed the diagnostics connection early. Try again.", target->process.pid);
}

bool tl_keep_waiting(tl_diag *diag, const tl_target *target, int64_t work, int64_t *slices) {
    int64_t waited = ++*slices * TL_WAIT_SLICE_MS * TL_NS_PER_MS;
    char state = tl_process_state(&target->process);
    int pid = target->process.pid;
    if (!state) return tl_fail_process_ended(diag, &target->process);
    if (waited < target->timeout) return true;
    if (tl_is_stopped_state(state)) return TL_FAIL(diag, process_stopped, waited, pid);
    return waited - work < target->timeout || TL_FAIL(diag, process_silent, waited, pid);
}

static bool fail_to_connect(tl_diag *diag, const tl_process *process, int reason) {
    if (reason == EACCES || reason == EPERM) return TL_FAIL(diag, process_of_other_user, process->pid);
    if (is_ending(process)) return tl_fail_process_ended(diag, process);
    return tl_fail(
        diag, TL_ERROR_ATTACH_FAILED,
        "cannot connect to process %d at %s: %s. If that file was deleted, only a restart brings it back.",
        process->pid, process->socket, strerror(reason));
}

static int connect_to(tl_diag *diag, const tl_process *process) {
    int owner = 0, connection = tl_connect(process, &owner);
    if (connection < 0) fail_to_connect(diag, process, errno);
    if (connection < 0 || owner == process->pid) return connection;
    tl_disconnect(connection);
    tl_fail(diag, TL_ERROR_ATTACH_FAILED,
            "%s belongs to process %d, not to %d. Restart the program with a TMPDIR of its own.",
            process->socket, owner, process->pid);
    return -1;
}

int tl_send_request(tl_diag *diag, const tl_target *target, tl_bytes request) {
    int connection = connect_to(diag, &target->process);
    if (connection < 0 || tl_send(connection, request)) return connection;
    tl_disconnect(connection);
    tl_fail_disconnected(diag, target);
    return -1;
}

static bool receive(tl_diag *diag, const tl_target *target, int connection, int64_t work, uint8_t *to,
                    size_t size) {
    for (int64_t slices = 0; size;) {
        if (!tl_await_bytes(connection, TL_WAIT_SLICE_MS)) {
            if (tl_keep_waiting(diag, target, work, &slices)) continue;
            return false;
        }
        size_t added = tl_receive(connection, to, size);
        if (!added) return tl_fail_disconnected(diag, target);
        to += added;
        size -= added;
    }
    return true;
}

static bool fail_garbled(tl_diag *diag, const tl_target *target) {
    return tl_fail(diag, TL_ERROR_ATTACH_FAILED,
                   "process %d does not answer as a .NET runtime does. Check that it is the right process.",
                   target->process.pid);
}

bool tl_receive_reply(tl_arena *arena, const tl_target *target, int connection, int64_t work,
                      tl_cursor *payload) {
    uint8_t header[TL_IPC_HEADER_SIZE];
    if (!receive(arena->diag, target, connection, work, header, sizeof header)) return false;
    tl_cursor fields = tl_cursor_of(header + sizeof TL_IPC_MAGIC, sizeof header - sizeof TL_IPC_MAGIC);
    size_t size = tl_read_u16(&fields);
    if (memcmp(header, TL_IPC_MAGIC, sizeof TL_IPC_MAGIC) != 0 || size < sizeof header ||
        tl_read_u8(&fields) != SERVER_COMMAND_SET)
        return fail_garbled(arena->diag, target);
    size -= sizeof header;
    uint8_t *bytes = TL_NEW(arena, uint8_t, size);
    if (!bytes || !receive(arena->diag, target, connection, 0, bytes, size)) return false;
    *payload = tl_cursor_of(bytes, size);
    if (tl_read_u8(&fields) == REPLY_OK) return true;
    uint32_t code = tl_read_u32(payload);
    if (code == UNKNOWN_COMMAND)
        return tl_fail(arena->diag, TL_ERROR_UNSUPPORTED_RUNTIME,
                       "process %d runs a .NET that is too old. Recording needs .NET 6 or later.",
                       target->process.pid);
    if (is_ending(&target->process)) return tl_fail_process_ended(arena->diag, &target->process);
    return tl_fail(arena->diag, TL_ERROR_ATTACH_FAILED,
                   "process %d refused the request with error 0x%08x. It may be exiting, or have too many "
                   "tracing sessions open.",
                   target->process.pid, code);
}

static const char *read_string(tl_arena *arena, tl_cursor *cursor) {
    tl_cursor units = tl_take_cursor(cursor, (uint64_t)tl_read_u32(cursor) * 2);
    return tl_copy_utf16(arena, tl_read_utf16z(&units));
}

bool tl_read_process_info(tl_arena *arena, tl_cursor *reply, tl_target *target) {
    enum {
        COMMAND_LINE,
        SYSTEM,
        ARCHITECTURE,
        ENTRY_ASSEMBLY,
        VERSION,
        STRING_COUNT
    };
    const char *strings[STRING_COUNT];
    tl_take(reply, sizeof(uint64_t) + COOKIE_SIZE);
    for (size_t i = 0; i < STRING_COUNT; i++)
        if (!(strings[i] = read_string(arena, reply))) return false;
    if (reply->failed) return fail_garbled(arena->diag, target);
    target->architecture = strings[ARCHITECTURE];
    target->major = (unsigned)strtoul(strings[VERSION], NULL, 10);
    target->process.version =
        tl_copy(arena, strings[VERSION], strcspn(strings[VERSION], "+")); // Less the commit.
    return target->process.version;
}

// The answer repeats the command line, and the runtime cannot send more than 64 KB.
static bool can_describe_itself(const tl_process *process) {
    size_t length = 0;
    TL_EACH(const char *const, word, &process->arguments) {
        length += strlen(*word) + 1;
    }
    return length <= LONGEST_COMMAND_LINE;
}

bool tl_greet_target(tl_arena *arena, const tl_process *process, int64_t timeout, tl_target *target) {
    *target = (tl_target){.process = *process, .timeout = timeout};
    if (!can_describe_itself(process)) {
        target->process.version = process->version ? process->version : "unknown";
        target->major = (unsigned)strtoul(target->process.version, NULL, 10);
        target->architecture = "unknown";
        return true;
    }
    uint8_t request[TL_IPC_HEADER_SIZE];
    tl_put_ipc_header(request, TL_COMMAND_PROCESS_INFO, sizeof request);
    int connection = tl_send_request(arena->diag, target, (tl_bytes){request, sizeof request});
    if (connection < 0) return false;
    tl_cursor reply = {0};
    bool ok =
        tl_receive_reply(arena, target, connection, 0, &reply) && tl_read_process_info(arena, &reply, target);
    tl_disconnect(connection);
    return ok;
}
