// A program without a console, such as an editor, cannot send Ctrl-C. It runs `tracelift ::stop PID` instead.
#pragma once

#include <stdbool.h>

#define TL_STOP_WORD "::stop"

// Acts as SIGTERM does elsewhere. False if that process is not recording.
bool tl_stop_recorder(unsigned long pid);
