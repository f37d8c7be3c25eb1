// Exit codes as the statuses of os/signals.h.
#pragma once

#include "base/os/windows/win32.h"

// -1 while the process runs. A crash counts as the signal that it would be elsewhere.
int tl_status_of_process(HANDLE process);
// Ends the process at once, and its status is then SIGTERM's.
void tl_terminate(HANDLE process);
