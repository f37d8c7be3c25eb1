#include "recorder/os/signals.h"

#include "base/os/file.h"
#include "base/os/time.h"
#include "base/os/windows/win32.h"
#include "base/units.h"
#include "recorder/os/connection.h"
#include "recorder/os/windows/stop.h"

#include <stdatomic.h>
#include <stdio.h>

enum {
    SLICE_MS = 20
};

// A handler gets no context.
static atomic_int noted_signal;

// When the console closes, Windows ends us as soon as this returns, or else after five seconds.
static BOOL WINAPI note_event(DWORD event) {
    noted_signal = SIGINT;
    if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) Sleep(INFINITE);
    return true;
}

typedef struct {
    char text[MAX_PATH];
} event_name;

static event_name stop_event_of(unsigned long pid) {
    event_name name;
    snprintf(name.text, sizeof name.text, "tracelift-stop-%lu", pid);
    return name;
}

bool tl_stop_recorder(unsigned long pid) {
    HANDLE event = OpenEventA(EVENT_MODIFY_STATE, false, stop_event_of(pid).text);
    return event && SetEvent(event) && CloseHandle(event);
}

int tl_user_signal_named(const char *name) {
    (void)name;
    return 0;
}

bool tl_take_signals(tl_signals *signals, uint64_t further) {
    (void)further;
    HANDLE event = CreateEventA(NULL, false, false, stop_event_of(GetCurrentProcessId()).text);
    *signals = (tl_signals){.source = tl_descriptor_of(event)};
    return event && tl_check_call(SetConsoleCtrlHandler(note_event, true));
}

int tl_await_signal(const tl_signals *signals, int channel, int milliseconds) {
    int64_t deadline = tl_os_monotonic_ns() + (int64_t)milliseconds * TL_NS_PER_MS;
    int slice = TL_MIN(milliseconds, SLICE_MS);
    do {
        if (WaitForSingleObject(tl_handle_of(signals->source), channel < 0 ? (DWORD)slice : 0) ==
            WAIT_OBJECT_0)
            return SIGTERM;
        if (channel >= 0 && tl_await_bytes(channel, slice)) break;
    } while (!noted_signal && tl_os_monotonic_ns() < deadline);
    return atomic_exchange(&noted_signal, 0);
}

void tl_restore_signals(const tl_signals *signals) {
    tl_os_close(signals->source);
    SetConsoleCtrlHandler(note_event, false);
}
