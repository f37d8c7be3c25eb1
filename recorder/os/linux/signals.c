#include "recorder/os/posix/signals.h"

#include <poll.h>
#include <stddef.h>
#include <sys/signalfd.h>
#include <unistd.h>

bool tl_take_signals(tl_signals *signals, uint64_t further) {
    sigset_t stoppers = tl_stopping_signals();
    for (int number = 1; number < NSIG; number++)
        if (further >> (number - 1) & 1) sigaddset(&stoppers, number);
    *signals = (tl_signals){.source = signalfd(-1, &stoppers, SFD_CLOEXEC | SFD_NONBLOCK)};
    if (signals->source >= 0) signals->blocked_before = tl_block_signals(&stoppers);
    return signals->source >= 0;
}

int tl_await_signal(const tl_signals *signals, int channel, int milliseconds) {
    poll((struct pollfd[]){{signals->source, POLLIN, 0}, {channel, POLLIN, 0}}, 2, milliseconds);
    struct signalfd_siginfo info;
    return read(signals->source, &info, sizeof info) == sizeof info ? (int)info.ssi_signo : 0;
}
