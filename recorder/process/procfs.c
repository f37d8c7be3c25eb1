#include "recorder/process/procfs.h"

#include "base/units.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    READ_SIZE = 16 << 10,
    // Fields of /proc/PID/stat, as proc(5) numbers them.
    STATE_FIELD = 3,
    PARENT_FIELD = 4,
    USER_FIELD = 14,
    SYSTEM_FIELD = 15,
    THREADS_FIELD = 20,
    START_FIELD = 22,
    CORE_FIELD = 39,
    EXIT_FIELD = 52
};

tl_proc_path tl_proc_file(int pid, const char *name) {
    tl_proc_path path;
    snprintf(path.text, sizeof path.text, "/proc/%d/%s", pid, name);
    return path;
}

static void read_stat_field(int field, const char *text, tl_proc_stat *stat) {
    int64_t number = strtoll(text, NULL, 10), tick = TL_NS_PER_SECOND / sysconf(_SC_CLK_TCK);
    if (field == STATE_FIELD) stat->state = *text;
    if (field == PARENT_FIELD) stat->parent = (int)number;
    if (field == USER_FIELD) stat->user_ns = number * tick;
    if (field == SYSTEM_FIELD) stat->system_ns = number * tick;
    if (field == THREADS_FIELD) stat->threads = (int)number;
    if (field == START_FIELD) stat->start_ticks = (uint64_t)number;
    if (field == CORE_FIELD) stat->core = (int)number;
    if (field == EXIT_FIELD) stat->exit_status = (int)number;
}

static bool read_stat(const char *path, tl_proc_stat *stat) {
    char text[1280];
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return false;
    ssize_t size = read(descriptor, text, sizeof text - 1);
    close(descriptor);
    text[size > 0 ? size : 0] = '\0';
    const char *name = strchr(text, '('), *at = strrchr(text, ')'); // The name may hold anything.
    *stat = (tl_proc_stat){.core = -1, .exit_status = -1};
    if (name && at) snprintf(stat->name, sizeof stat->name, "%.*s", (int)(at - name - 1), name + 1);
    int field = STATE_FIELD;
    while (at && (at = strchr(at, ' '))) read_stat_field(field++, ++at, stat);
    return field > START_FIELD;
}

bool tl_read_last_proc_stat(int pid, tl_proc_stat *stat) {
    return read_stat(tl_proc_file(pid, "stat").text, stat);
}

bool tl_read_thread_stat(int pid, int thread, tl_proc_stat *stat) {
    tl_proc_path path;
    snprintf(path.text, sizeof path.text, "/proc/%d/task/%d/stat", pid, thread);
    return read_stat(path.text, stat);
}

bool tl_read_proc_stat(int pid, tl_proc_stat *stat) {
    return tl_read_last_proc_stat(pid, stat) && !tl_is_ended_state(stat->state);
}

// Each thread lists the children that it started.
static bool add_children(tl_arena *arena, int pid, tl_u32_array *pids) {
    DIR *threads = opendir(tl_proc_file(pid, "task").text);
    for (const struct dirent *entry; threads && (entry = readdir(threads));) {
        tl_arena scratch = tl_arena_new(arena->diag);
        char *at = tl_read_kernel_file_in(
            &scratch, tl_format(&scratch, "/proc/%d/task/%s", pid, entry->d_name), "children");
        for (uint32_t child; at && (child = (uint32_t)strtoul(at, &at, 10));)
            (void)TL_PUSH(arena, pids, child);
        tl_arena_free(&scratch);
    }
    if (threads) closedir(threads);
    return tl_ok(arena->diag);
}

tl_u32_array tl_list_descendants(tl_arena *arena, int pid) {
    tl_u32_array pids = {0};
    for (size_t next = 0; add_children(arena, pid, &pids) && next < pids.count;)
        pid = (int)pids.items[next++];
    return pids;
}

char *tl_read_kernel_file(tl_arena *arena, const char *path, size_t *size) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return NULL;
    tl_text text = {0};
    ssize_t added = 1;
    while (added > 0) {
        added = TL_RESERVE(arena, &text, READ_SIZE + 1) ? read(descriptor, text.items + text.count, READ_SIZE)
                                                        : -1;
        if (added > 0) text.count += (size_t)added;
    }
    int reason = errno;
    close(descriptor);
    errno = reason;
    if (added < 0) return NULL;
    text.items[text.count] = '\0';
    if (size) *size = text.count;
    return text.items;
}

char *tl_read_kernel_file_in(tl_arena *arena, const char *folder, const char *name) {
    const char *path = folder ? tl_format(arena, "%s/%s", folder, name) : NULL;
    return path ? tl_read_kernel_file(arena, path, NULL) : NULL;
}

int64_t tl_keyed_number(const char *text, const char *key, int64_t fallback) {
    while (text && !tl_starts_with(text, key)) {
        text = strchr(text, '\n');
        if (text) text++;
    }
    if (!text) return fallback;
    for (text += strlen(key); *(text += strspn(text, " \t")) && isdigit((unsigned char)*text);) {
        char *end = NULL;
        fallback = strtoll(text, &end, 10);
        text = end;
    }
    return fallback;
}

tl_string_array tl_read_proc_arguments(tl_arena *arena, int pid) {
    tl_string_array words = {0};
    size_t size = 0;
    const char *text = tl_read_kernel_file(arena, tl_proc_file(pid, "cmdline").text, &size);
    for (size_t at = 0; text && at < size && TL_PUSH(arena, &words, text + at);) at += strlen(text + at) + 1;
    return words;
}

const char *tl_read_proc_executable(tl_arena *arena, int pid) {
    char path[PATH_MAX];
    ssize_t size = readlink(tl_proc_file(pid, "exe").text, path, sizeof path - 1);
    path[size > 0 ? size : 0] = '\0';
    if (tl_ends_with(path, " (deleted)")) path[strlen(path) - strlen(" (deleted)")] = '\0';
    const char *copy = tl_copy_string(arena, path);
    return copy ? copy : "";
}
