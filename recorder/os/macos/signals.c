#include "recorder/os/posix/signals.h"

#include "base/os/time.h"
#include "recorder/os/connection.h"
#include "recorder/os/macos/pending.h"

bool tl_take_signals(tl_signals *signals, uint64_t further) {
    sigset_t stoppers = tl_stopping_signals();
    stoppers |= (sigset_t)further; // A set has the same bits here.
    *signals = (tl_signals){.source = -1, .blocked_before = tl_block_signals(&stoppers)};
    return true;
}

bool tl_take_pending_signal(int signal_number) {
    sigset_t pending, one;
    sigemptyset(&one);
    sigaddset(&one, signal_number);
    return sigpending(&pending) == 0 && sigismember(&pending, signal_number) && sigwait(&one, &(int){0}) == 0;
}

// A signal does not end the wait, which is short.
int tl_await_signal(const tl_signals *signals, int channel, int milliseconds) {
    channel < 0 ? tl_os_sleep_ms(milliseconds) : (void)tl_await_bytes(channel, milliseconds);
    for (int number = 1; number < NSIG; number++)
        if (!(signals->blocked_before >> (number - 1) & 1) && tl_take_pending_signal(number)) return number;
    return 0;
}
