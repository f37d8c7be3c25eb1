#include "recorder/os/signals.h"

#include "base/os/time.h"
#include "base/os/windows/win32.h"
#include "base/units.h"
#include "recorder/os/connection.h"

#include <stdatomic.h>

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

bool tl_take_signals(tl_signals *signals) {
    *signals = (tl_signals){0};
    return tl_check_call(SetConsoleCtrlHandler(note_event, true));
}

int tl_await_signal(const tl_signals *signals, int channel, int milliseconds) {
    (void)signals;
    int64_t deadline = tl_os_monotonic_ns() + (int64_t)milliseconds * TL_NS_PER_MS;
    while (!noted_signal && tl_os_monotonic_ns() < deadline) {
        if (channel < 0)
            Sleep((DWORD)TL_MIN(milliseconds, SLICE_MS));
        else if (tl_await_bytes(channel, TL_MIN(milliseconds, SLICE_MS)))
            break;
    }
    return atomic_exchange(&noted_signal, 0);
}

void tl_restore_signals(const tl_signals *signals) {
    (void)signals;
    SetConsoleCtrlHandler(note_event, false);
}
