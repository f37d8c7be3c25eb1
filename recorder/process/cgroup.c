#include "recorder/process/cgroup.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define NO_LIMIT_FROM (INT64_C(1) << 62) // Version 1 gives a huge number for none.

typedef struct {
    const char *path; // NULL when the process is in no such group.
    bool is_version_1;
} membership;

static bool has_item(const char *list, const char *item, char separator) {
    size_t length = strlen(item);
    for (const char *at = list; (at = strstr(at, item)); at++)
        if ((at == list || at[-1] == separator) && (!at[length] || at[length] == separator)) return true;
    return false;
}

// Each line is "number:controllers:path". Version 2 has the controllers that no line of version 1 names.
static membership read_membership(tl_arena *arena, const char *process_folder, const char *controller) {
    membership found = {0};
    for (char *rest = tl_read_kernel_file_in(arena, process_folder, "cgroup"); rest;) {
        char *path = strsep(&rest, "\n");
        strsep(&path, ":");
        const char *controllers = strsep(&path, ":");
        if (path && has_item(controllers, controller, ',')) return (membership){path, true};
        if (path && !*controllers) found.path = path;
    }
    return found;
}

static bool is_same_folder(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

// A path with ".." lies outside our own container's part of the tree.
static bool add_path(tl_arena *arena, const char *top, const char *path, tl_cgroup *group) {
    char *folder = tl_format(arena, "%s%s", top, strcmp(path, "/") == 0 ? "" : path);
    if (!folder || tl_starts_with(path, "/..") || access(folder, F_OK) != 0) return false;
    for (size_t length = strlen(folder); length >= strlen(top);) {
        char *ancestor = tl_copy(arena, folder, length);
        if (!ancestor || !TL_PUSH(arena, &group->folders, ancestor)) return false;
        length = (size_t)(strrchr(ancestor, '/') - ancestor);
    }
    return true;
}

// A container sees its own group at the top of the tree. The list of members confirms that, if there is one.
static bool is_group_of(tl_arena *arena, const char *folder, int pid, const char *our_top) {
    const char *members = tl_read_kernel_file_in(arena, folder, "cgroup.procs");
    const char *id = tl_format(arena, "%d", pid);
    if (members) return id && has_item(members, id, '\n');
    bool has_limits = tl_read_kernel_file_in(arena, folder, "memory.max") ||
                      tl_read_kernel_file_in(arena, folder, "memory.limit_in_bytes");
    return has_limits && !is_same_folder(folder, our_top);
}

tl_cgroup tl_find_cgroup(tl_arena *arena, tl_kernel_folders kernel, int pid, const char *controller) {
    const char *process = tl_format(arena, "%s/%d", kernel.proc, pid);
    membership its = read_membership(arena, process, controller);
    membership ours = read_membership(arena, tl_format(arena, "%s/self", kernel.proc), controller);
    tl_cgroup group = {.is_version_1 = its.is_version_1};
    const char *slash = its.is_version_1 ? "/" : "", *mount = its.is_version_1 ? controller : "";
    const char *our_top = tl_format(arena, "%s%s%s", kernel.cgroups, slash, mount);
    const char *its_top =
        its.path ? tl_format(arena, "%s/root/sys/fs/cgroup%s%s", process, slash, mount) : NULL;
    if (!our_top || !its_top || add_path(arena, our_top, its.path, &group) ||
        add_path(arena, its_top, its.path, &group))
        return group;
    if (ours.path && strcmp(ours.path, its.path) == 0)
        add_path(arena, our_top, "/", &group);
    else
        group.is_hidden =
            !is_group_of(arena, its_top, pid, our_top) || !add_path(arena, its_top, "/", &group);
    return group;
}

static int64_t read_number(tl_arena *scratch, const char *folder, const char *file, const char *key) {
    return tl_keyed_number(tl_read_kernel_file_in(scratch, folder, file), key, -1);
}

static tl_memory_limit memory_limit_of(tl_arena *scratch, const char *folder, bool is_version_1) {
    int64_t limit = read_number(scratch, folder, is_version_1 ? "memory.limit_in_bytes" : "memory.max", "");
    if (limit < 0 || limit >= NO_LIMIT_FROM) return (tl_memory_limit){-1, -1};
    int64_t used =
        read_number(scratch, folder, is_version_1 ? "memory.usage_in_bytes" : "memory.current", "");
    int64_t cache =
        read_number(scratch, folder, "memory.stat", is_version_1 ? "total_inactive_file " : "inactive_file ");
    return (tl_memory_limit){limit, TL_MAX(used - TL_MAX(cache, 0), 0)};
}

tl_memory_limit tl_read_memory_limit(tl_arena *scratch, const tl_cgroup *group) {
    tl_memory_limit tightest = {-1, -1};
    TL_EACH(const char *const, folder, &group->folders) {
        tl_memory_limit own = memory_limit_of(scratch, *folder, group->is_version_1);
        if (own.limit >= 0 && (tightest.limit < 0 || own.limit - own.used < tightest.limit - tightest.used))
            tightest = own;
    }
    return tightest;
}

// The quota is so many microseconds in each period. Version 2 has both in one file, and "max" for none.
static tl_cpu_limit cpu_limit_of(tl_arena *scratch, const char *folder, bool is_version_1) {
    const char *text = tl_read_kernel_file_in(scratch, folder, is_version_1 ? "cpu.cfs_quota_us" : "cpu.max");
    int64_t quota = text ? strtoll(text, NULL, 10) : 0;
    if (quota <= 0) return (tl_cpu_limit){-1, -1};
    int64_t period = read_number(scratch, folder, is_version_1 ? "cpu.cfs_period_us" : "cpu.max", "");
    int64_t throttled =
        read_number(scratch, folder, "cpu.stat", is_version_1 ? "throttled_time " : "throttled_usec ");
    return (tl_cpu_limit){period > 0 ? quota * 1000 / period : -1,
                          is_version_1 || throttled < 0 ? throttled : throttled * 1000};
}

tl_cpu_limit tl_read_cpu_limit(tl_arena *scratch, const tl_cgroup *group) {
    tl_cpu_limit tightest = {-1, -1};
    TL_EACH(const char *const, folder, &group->folders) {
        tl_cpu_limit own = cpu_limit_of(scratch, *folder, group->is_version_1);
        if (own.millicores >= 0 && (tightest.millicores < 0 || own.millicores < tightest.millicores))
            tightest = own;
    }
    return tightest;
}
