// What Linux's and macOS's ways to wait for signals share.
#pragma once

#include "recorder/os/signals.h"

sigset_t tl_stopping_signals(void);
// Returns those that were blocked before.
uint64_t tl_block_signals(const sigset_t *set);
sigset_t tl_signals_blocked_before(const tl_signals *signals);
