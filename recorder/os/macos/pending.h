// macOS has neither signalfd() nor sigtimedwait().
#pragma once

#include <stdbool.h>

// Whether this blocked signal has come. It is then taken away.
bool tl_take_pending_signal(int signal_number);
