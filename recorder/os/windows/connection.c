// A pipe cannot be shut down, only closed. So a connection is a slot that outlives its pipe.
#include "recorder/os/connection.h"

#include "base/os/time.h"
#include "base/units.h"
#include "recorder/os/windows/pipes.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    MOST_CONNECTIONS = 4096,
    // The runtime has one free pipe at a time, and opens the next when it has served a request.
    LONGEST_BUSY_MS = 20000,
    BUSY_SLICE_MS = 100,
    LONGEST_SEND_MS = 10000
};

typedef struct {
    atomic_bool is_taken;
    SRWLOCK lock; // Shared while the pipe is in use.
    HANDLE pipe;  // Invalid once it is broken off.
    HANDLE stop;  // Ends every wait.
} pipe_slot;

static pipe_slot slots[MOST_CONNECTIONS];

int tl_connection_of_pipe(HANDLE pipe) {
    HANDLE stop = CreateEventW(NULL, true, false, NULL);
    for (int i = 0; stop && i < MOST_CONNECTIONS; i++) {
        if (atomic_exchange(&slots[i].is_taken, true)) continue;
        slots[i].pipe = pipe;
        slots[i].stop = stop;
        return i;
    }
    if (stop) CloseHandle(stop);
    CloseHandle(pipe);
    errno = EMFILE;
    return -1;
}

// Whoever made the pipe may learn who we are, but not act as us.
static HANDLE open_pipe(const wchar_t *name) {
    DWORD flags = FILE_FLAG_OVERLAPPED | SECURITY_SQOS_PRESENT | SECURITY_IDENTIFICATION;
    for (int64_t deadline = tl_os_monotonic_ns() + (int64_t)LONGEST_BUSY_MS * TL_NS_PER_MS;;) {
        HANDLE pipe = CreateFileW(name, GENERIC_READ | GENERIC_WRITE, 0, NULL, OPEN_EXISTING, flags, NULL);
        if (tl_check_call(pipe != INVALID_HANDLE_VALUE) || errno != EBUSY || tl_os_monotonic_ns() > deadline)
            return pipe;
        WaitNamedPipeW(name, BUSY_SLICE_MS);
    }
}

int tl_connect(const tl_process *process, int *owner) {
    wchar_t *name = tl_to_utf16(process->socket);
    HANDLE pipe = name ? open_pipe(name) : INVALID_HANDLE_VALUE;
    free(name);
    if (pipe == INVALID_HANDLE_VALUE) return -1;
    ULONG server = 0;
    GetNamedPipeServerProcessId(pipe, &server);
    *owner = (int)server;
    return tl_connection_of_pipe(pipe);
}

// How many bytes were read or written: 0 at the end, and -1 if the time ran out first.
static int64_t transfer(int connection, bool writes, void *bytes, size_t size, DWORD milliseconds) {
    pipe_slot *slot = &slots[connection];
    OVERLAPPED call = {.hEvent = CreateEventW(NULL, true, false, NULL)};
    DWORD count = 0, wanted = (DWORD)TL_MIN(size, INT32_MAX), woken = WAIT_OBJECT_0;
    if (!call.hEvent) return 0;
    AcquireSRWLockShared(&slot->lock);
    bool done = writes ? WriteFile(slot->pipe, bytes, wanted, NULL, &call)
                       : ReadFile(slot->pipe, bytes, wanted, NULL, &call);
    bool is_pending = !done && GetLastError() == ERROR_IO_PENDING;
    if (is_pending)
        woken = WaitForMultipleObjects(2, (HANDLE[]){call.hEvent, slot->stop}, false, milliseconds);
    if (woken != WAIT_OBJECT_0) CancelIoEx(slot->pipe, &call);
    done = (done || is_pending) && GetOverlappedResult(slot->pipe, &call, &count, true);
    ReleaseSRWLockShared(&slot->lock);
    CloseHandle(call.hEvent);
    return !done && woken == WAIT_TIMEOUT ? -1 : (int64_t)count;
}

bool tl_send(int connection, tl_bytes bytes) {
    return transfer(connection, true, (void *)bytes.data, bytes.size, LONGEST_SEND_MS) == (int64_t)bytes.size;
}

// A read of no bytes waits until there are some.
bool tl_await_bytes(int connection, int milliseconds) {
    return transfer(connection, false, &(char){0}, 0, (DWORD)milliseconds) >= 0;
}

size_t tl_receive(int connection, void *buffer, size_t capacity) {
    return (size_t)transfer(connection, false, buffer, capacity, INFINITE);
}

void tl_stop_receiving(int connection) {
    SetEvent(slots[connection].stop);
}

void tl_break_off(int connection) {
    pipe_slot *slot = &slots[connection];
    tl_stop_receiving(connection);
    AcquireSRWLockExclusive(&slot->lock);
    if (slot->pipe != INVALID_HANDLE_VALUE) CloseHandle(slot->pipe);
    slot->pipe = INVALID_HANDLE_VALUE;
    ReleaseSRWLockExclusive(&slot->lock);
}

void tl_disconnect(int connection) {
    tl_break_off(connection);
    CloseHandle(slots[connection].stop);
    slots[connection].is_taken = false;
}
