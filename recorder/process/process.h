// Finds .NET processes through /proc, whatever their TMPDIR and namespaces, without disturbing them.
#pragma once

#include "recorder/process/procfs.h"

typedef struct {
    int pid;
    int inner_pid; // As the process sees itself: in a container, not `pid`.
    uint64_t start_ticks;
    const char *name; // The executable's, or the assembly's under `dotnet app.dll`.
    tl_string_array arguments;
    const char *socket;  // The diagnostics socket, as the process sees the path.
    const char *version; // The runtime's; NULL when only the process itself can tell.
} tl_process;

typedef TL_ARRAY(tl_process) tl_process_array;

// Whether it can be recorded now. False is no error.
bool tl_is_dotnet_process(tl_arena *arena, int pid, tl_process *process);
// In order of id.
bool tl_list_processes(tl_arena *arena, tl_process_array *processes);
// These fail with the code that says why the process cannot be recorded.
bool tl_find_process(tl_arena *arena, int pid, tl_process *process);
bool tl_find_process_named(tl_arena *arena, const char *name, tl_process *process);
bool tl_process_has_name(const tl_process *process, const char *name);

bool tl_is_dotnet_host(const char *path);
// The assembly that a `dotnet` command line runs; NULL for an SDK command such as `dotnet build`.
const char *tl_hosted_assembly(const tl_string_array *arguments);
// A process's `name`. NULL when there is no memory.
const char *tl_name_of_process(tl_arena *arena, const tl_string_array *arguments);
// `maps` is the text of /proc/PID/maps, or NULL.
bool tl_maps_show_dotnet(const char *maps);

// '\0' once the process has ended, else its state as in tl_proc_stat.
char tl_process_state(const tl_process *process);
int64_t tl_process_age_ms(const tl_process *process);
// Whether it may run on one CPU only. False where that cannot be told.
bool tl_has_one_cpu(const tl_process *process);
// Records PROCESS_NOT_FOUND. Returns false.
bool tl_fail_process_ended(tl_diag *diag, const tl_process *process);

// A descriptor of the process's root directory, or of ours if that is closed to us; -1 on failure.
int tl_open_process_root(const tl_process *process);
// What to put before one of the process's paths to open it here. NULL when there is no memory.
const char *tl_path_of_root(tl_arena *arena, int root);
// Opens `path` as the process would see it: no link leads out of its root.
int tl_open_in_root(int root, const char *path, int flags);

typedef enum {
    TL_LOCK_CPU,
    TL_LOCK_HEAP
} tl_lock_kind;

// A lock that leaves no file behind, and ends with tl_unlock() or when its holder dies.
// False, with no error recorded, when another holds it.
bool tl_try_lock_process(const tl_process *process, tl_lock_kind kind, int *descriptor);
