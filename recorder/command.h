// The launched command, before its .NET program begins and after the recording has ended.
#pragma once

#include "recorder/recorder.h"

// Starts the command, and returns once its runtime waits for us.
bool tl_launch_command(tl_recorder *recorder, tl_process *process);
// A limit ends the command, which gets the timeout to go. After a failure of ours it is left in peace.
void tl_await_command(tl_recorder *recorder);
