// A small process beside each session, which keeps a stopped recorder (Ctrl-Z, a debugger) from holding up
// the program. A runtime whose socket is full cannot exit, start an EventSource or answer another tool.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    int pid;     // 0 when there is none.
    int channel; // The relay ends when this closes, so it never outlives us.
    int file;
    int64_t offset; // How much of the file has been read back.
    bool has_ended;
    int write_error; // An errno, once it has ended.
} tl_relay;

// These return false with errno set.
// Copies the connection to the file, whether we run or not. Read the bytes back with tl_read_relayed().
bool tl_start_copying_relay(int connection, int file, tl_relay *relay);
// Leaves the reading to us, and closes the connection if we stay stopped while the program writes to it.
bool tl_start_watching_relay(int connection, int target_pid, tl_relay *relay);

// Waits for bytes. 0 is the end.
size_t tl_read_relayed(tl_relay *relay, uint8_t *buffer, size_t capacity);
void tl_end_relay(tl_relay *relay);
