// The control groups that limit a process, in version 1 or 2, also from inside another container.
#pragma once

#include "recorder/process/procfs.h"

// Where the kernel's files are. Tests put them elsewhere.
typedef struct {
    const char *proc, *cgroups;
} tl_kernel_folders;

#define TL_KERNEL_FOLDERS ((tl_kernel_folders){"/proc", "/sys/fs/cgroup"})

typedef struct {
    tl_string_array folders; // The group's, then those of its ancestors that can be seen.
    bool is_version_1;
    bool is_hidden; // The process is in another group than ours, whose limits cannot be read from here.
} tl_cgroup;

// `controller` is "memory" or "cpu".
tl_cgroup tl_find_cgroup(tl_arena *arena, tl_kernel_folders kernel, int pid, const char *controller);

// Both are -1 without a limit.
typedef struct {
    int64_t limit, used; // The use is without the file cache that the kernel would give up first.
} tl_memory_limit;

typedef struct {
    int64_t millicores, throttled_ns;
} tl_cpu_limit;

// Of the group with the least left, and of the group with the smallest quota.
tl_memory_limit tl_read_memory_limit(tl_arena *scratch, const tl_cgroup *group);
tl_cpu_limit tl_read_cpu_limit(tl_arena *scratch, const tl_cgroup *group);
