// What /proc says about a process. It may end at any moment, so a failed read is no error here.
#pragma once

#include "base/text.h"

typedef struct {
    char name[16], state;
    int parent, threads;
    int core;             // Where it last ran.
    uint64_t start_ticks; // Since boot. With the id, it identifies the process.
    int64_t user_ns, system_ns;
    int exit_status; // As from waitpid(), once it has ended.
} tl_proc_stat;

typedef struct {
    char text[64];
} tl_proc_path;

tl_proc_path tl_proc_file(int pid, const char *name);
// False when there is no such process, or only its exit status is left.
bool tl_read_proc_stat(int pid, tl_proc_stat *stat);
// The same, but true while the exit status is left.
bool tl_read_last_proc_stat(int pid, tl_proc_stat *stat);
bool tl_read_thread_stat(int pid, int thread, tl_proc_stat *stat);

static inline bool tl_is_stopped_state(char state) {
    return state == 'T' || state == 't';
}

static inline bool tl_is_ended_state(char state) {
    return state == 'Z' || state == 'X';
}

// The ids of its children, of theirs, and so on.
tl_u32_array tl_list_descendants(tl_arena *arena, int pid);
// The whole file with a terminator after it, or NULL with errno set. `size` may be NULL.
char *tl_read_kernel_file(tl_arena *arena, const char *path, size_t *size);
// `folder` may be NULL, as after a failed allocation.
char *tl_read_kernel_file_in(tl_arena *arena, const char *folder, const char *name);
// The last number on the line that begins with `key`, as in "VmSwap:  12 kB". `text` may be NULL.
int64_t tl_keyed_number(const char *text, const char *key, int64_t fallback);
// The program's words. The array is empty when they cannot be read.
tl_string_array tl_read_proc_arguments(tl_arena *arena, int pid);
// The executable's path, or "".
const char *tl_read_proc_executable(tl_arena *arena, int pid);
