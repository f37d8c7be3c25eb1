#include "recorder/process/memory.h"

#include "recorder/process/procfs.h"

enum {
    KB = 1024
};

typedef struct {
    const char *mount, *limit, *usage, *cache_key;
} cgroup_layout;

static const cgroup_layout version_1 = {"/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
                                        "total_inactive_file "};
static const cgroup_layout version_2 = {"", "memory.max", "memory.current", "inactive_file "};

static const char *read_in(tl_arena *arena, const char *folder, const char *name) {
    const char *path = folder ? tl_format(arena, "%s/%s", folder, name) : NULL;
    return path ? tl_read_kernel_file(arena, path, NULL) : NULL;
}

// A limit may stand on any ancestor. Inside a container the path may not exist, and the root is the group.
static void apply_limits(tl_arena *arena, const char *cgroups, const cgroup_layout *layout, char *group,
                         tl_memory *memory) {
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        const char *folder = tl_format(arena, "%s%s%s", cgroups, layout->mount, group);
        int64_t limit = tl_keyed_number(read_in(arena, folder, layout->limit), "", -1);
        if (limit < 0) continue;
        int64_t used = tl_keyed_number(read_in(arena, folder, layout->usage), "", 0) -
                       tl_keyed_number(read_in(arena, folder, "memory.stat"), layout->cache_key, 0);
        int64_t left = TL_MAX(limit - TL_MAX(used, 0), 0);
        if (left < memory->free) *memory = (tl_memory){memory->used, left, true};
    }
}

tl_memory tl_measure_memory(tl_diag *diag, const char *proc, const char *cgroups, int pid) {
    tl_arena scratch = tl_arena_new(diag);
    const char *folder = tl_format(&scratch, "%s/%d", proc, pid),
               *status = read_in(&scratch, folder, "status");
    int64_t resident = tl_keyed_number(status, "RssAnon:", tl_keyed_number(status, "VmRSS:", 0));
    tl_memory memory = {
        .used = KB * (resident + tl_keyed_number(status, "VmSwap:", 0)),
        .free = KB * tl_keyed_number(read_in(&scratch, proc, "meminfo"), "MemAvailable:", INT64_MAX / KB),
    };
    const char *groups = read_in(&scratch, folder, "cgroup");
    char *lines = groups ? tl_copy_string(&scratch, groups) : NULL, *rest = NULL;
    // Each line is "number:controllers:path".
    for (char *line = lines ? strtok_r(lines, "\n", &rest) : NULL; line; line = strtok_r(NULL, "\n", &rest)) {
        char *controllers = strchr(line, ':'), *group = controllers ? strchr(++controllers, ':') : NULL;
        if (!group) continue;
        *group++ = '\0';
        if (!*controllers) apply_limits(&scratch, cgroups, &version_2, group, &memory);
        if (strstr(controllers, "memory")) apply_limits(&scratch, cgroups, &version_1, group, &memory);
    }
    tl_arena_free(&scratch);
    return memory;
}
