// The orders to stop (SIGINT, SIGTERM and SIGHUP, or Ctrl-C and its kin on Windows), and how processes end.
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    TL_SIGKILL = 9 // Windows has no name for it.
};

typedef struct {
    int source;
    uint64_t blocked_before; // Bit N stands for signal N + 1. A launched command gets these back.
} tl_signals;

// From now on they are only noted, as are the `further` ones, which are bits like those above. Call it before
// there are threads. False with errno set.
bool tl_take_signals(tl_signals *signals, uint64_t further);
// Waits so long for a signal, or for news on a launch's channel unless that is -1. Returns its number, or 0.
int tl_await_signal(const tl_signals *signals, int channel, int milliseconds);
void tl_restore_signals(const tl_signals *signals);
// Blocks those that were blocked before, and no others.
void tl_restore_blocked_signals(const tl_signals *signals);
const char *tl_signal_name(int signal_number);
// Of "USR1", "USR2", "HUP" or "QUIT", in any case. 0 for any other, and where the system has none.
int tl_user_signal_named(const char *name);

// Of a status as from waitpid(). Both are -1 for the status -1, and one of them for any other.
int tl_exit_code(int status);
int tl_exit_signal(int status);
// The signal of a fault, an abort or a kill, after which a runtime sends nothing more. Otherwise 0.
int tl_crash_signal(int status);
