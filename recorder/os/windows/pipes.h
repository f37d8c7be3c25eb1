// Named pipes as connections.
#pragma once

#include "base/os/windows/win32.h"

#define TL_PIPE_FOLDER "\\\\.\\pipe\\"

// Takes over a pipe that was opened for overlapped calls. Returns -1, with errno set, if there are too many.
int tl_connection_of_pipe(HANDLE pipe);
