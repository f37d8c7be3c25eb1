#include "base/os/process.h"
#include "recorder/os/basic/keeper.h"
#include "recorder/os/system.h"
#include "recorder/os/windows/pipes.h"

#include <inttypes.h>

enum {
    PIPE_BUFFER_SIZE = 64 << 10
};

// Each connection uses up one instance of the pipe.
struct tl_listener {
    const wchar_t *name;
    HANDLE instance;
    OVERLAPPED call;
};

const char *tl_new_port_name(tl_arena *arena) {
    uint64_t number = 0;
    if (!tl_random_bytes(&number, sizeof number)) return NULL;
    return tl_format(arena, "tracelift-%u-%016" PRIx64, tl_os_process_id(), number);
}

const char *tl_address_of_port(tl_arena *arena, const char *port) {
    return tl_format(arena, TL_PIPE_FOLDER "%s", port);
}

static bool open_instance(tl_listener *listener, DWORD flags) {
    listener->instance = CreateNamedPipeW(listener->name, PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | flags,
                                          PIPE_REJECT_REMOTE_CLIENTS, PIPE_UNLIMITED_INSTANCES,
                                          PIPE_BUFFER_SIZE, PIPE_BUFFER_SIZE, 0, NULL);
    ResetEvent(listener->call.hEvent);
    // A caller may have come already, or even gone.
    if (ConnectNamedPipe(listener->instance, &listener->call) || GetLastError() != ERROR_IO_PENDING)
        SetEvent(listener->call.hEvent);
    return listener->instance != INVALID_HANDLE_VALUE;
}

tl_listener *tl_listen(tl_arena *arena, const char *port) {
    const char *address = tl_address_of_port(arena, port);
    tl_listener *listener = address ? TL_NEW(arena, tl_listener, 1) : NULL;
    if (!listener) return NULL;
    *listener = (tl_listener){tl_to_utf16(address), .call.hEvent = CreateEventW(NULL, true, false, NULL)};
    bool ok =
        listener->name && listener->call.hEvent && open_instance(listener, FILE_FLAG_FIRST_PIPE_INSTANCE);
    return ok ? listener : NULL;
}

int tl_accept(tl_listener *listener, int milliseconds, int *pid) {
    if (WaitForSingleObject(listener->call.hEvent, (DWORD)milliseconds) != WAIT_OBJECT_0) return -1;
    HANDLE pipe = listener->instance;
    ULONG client = 0;
    if (!open_instance(listener, 0)) Sleep((DWORD)milliseconds);
    if (pipe == INVALID_HANDLE_VALUE) return -1;
    GetNamedPipeClientProcessId(pipe, &client);
    *pid = (int)client;
    return tl_connection_of_pipe(pipe);
}

void tl_stop_listening(tl_listener *listener) {
    CloseHandle(listener->instance);
}
