// A connection to a runtime's diagnostics server: a Unix socket, or a named pipe on Windows.
#pragma once

#include "recorder/process/process.h"

// Returns -1 on failure, with errno set. `*owner` is the id of the process that answers.
int tl_connect(const tl_process *process, int *owner);
// For a request or a note, which a connection has room for.
bool tl_send(int connection, tl_bytes bytes);
// Whether tl_receive() would return at once. It waits so long for that.
bool tl_await_bytes(int connection, int milliseconds);
// Waits for bytes, and returns how many came. 0 is the end.
size_t tl_receive(int connection, void *buffer, size_t capacity);

// These two end a tl_receive() on another thread. After the first, what has arrived can still be read.
void tl_stop_receiving(int connection);
// The runtime ends a session that it cannot write to.
void tl_break_off(int connection);
void tl_disconnect(int connection);
