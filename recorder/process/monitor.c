#include "recorder/process/monitor.h"

#include "base/os/file.h"
#include "base/os/thread.h"
#include "base/os/time.h"
#include "base/units.h"
#include "recorder/os/latch.h"
#include "recorder/process/probe.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    // The interval is a fiftieth of the time so far, so a program that ends loses about 2% of its CPU time.
    INTERVAL_FRACTION = 50,
    SHORTEST_INTERVAL_MS = 20,
    LONGEST_INTERVAL_MS = 1000,
    LINE_SIZE = 512
};

struct tl_monitor {
    tl_diag diag;
    tl_arena arena;
    tl_probe probe;
    int file, stop_latch;
    tl_os_thread *thread;
    tl_os_monitor *lock; // Guards the file and the diag from that thread.
};

// One write for each line, so that those of several recorders do not mix. The last comma ends it.
static bool write_line(int file, char *line, size_t length) {
    line[length - 1] = '\n';
    return tl_os_write_all(file, line, length);
}

static void add_sample(tl_monitor *monitor, bool before_snapshot) {
    tl_arena scratch = tl_arena_new(&monitor->diag);
    tl_process_sample sample;
    bool is_taken = tl_probe_process(&monitor->probe, &scratch, &sample);
    tl_arena_free(&scratch);
    if (!is_taken) return;
    sample.before_snapshot = before_snapshot;
#define VALUE(name) sample.name,
    const int64_t values[] = {TL_PROCESS_COLUMNS(VALUE)};
    char line[LINE_SIZE];
    size_t length = 0;
    for (size_t i = 0; i < TL_COUNT_OF(values); i++) {
        if (values[i] >= 0)
            length += (size_t)snprintf(line + length, sizeof line - length, "%lld", (long long)values[i]);
        line[length++] = ',';
    }
    write_line(monitor->file, line, length);
}

static int open_file(tl_arena *arena, const char *folder) {
#define NAME(name) #name ","
    char header[] = TL_PROCESS_COLUMNS(NAME);
    const char *path = tl_format(arena, "%s/" TL_PROCESS_SAMPLES_FILE, folder);
    if (!path) return -1;
    int created = tl_os_create(path, 0600), file = tl_os_open_for_appending(path);
    if (created >= 0) write_line(file, header, sizeof header - 1);
    if (created >= 0) tl_os_close(created);
    return file;
}

static void open_monitor(const tl_process *process, const char *folder, tl_monitor *monitor) {
    *monitor = (tl_monitor){.stop_latch = -1};
    monitor->arena = tl_arena_new(&monitor->diag);
    monitor->file = open_file(&monitor->arena, folder);
    monitor->probe = tl_new_probe(&monitor->arena, process);
}

static void close_monitor(tl_monitor *monitor) {
    if (monitor->file >= 0) tl_os_close(monitor->file);
    tl_free_latch(monitor->stop_latch);
    tl_os_free_monitor(monitor->lock);
    tl_arena_free(&monitor->arena);
    tl_diag_free(&monitor->diag);
}

static void *keep_sampling(void *context) {
    tl_monitor *monitor = context;
    for (int64_t start = tl_os_monotonic_ns();;) {
        int64_t interval_ms = (tl_os_monotonic_ns() - start) / TL_NS_PER_MS / INTERVAL_FRACTION;
        interval_ms = TL_MIN(TL_MAX(interval_ms, SHORTEST_INTERVAL_MS), LONGEST_INTERVAL_MS);
        if (tl_await_latch(monitor->stop_latch, (int)interval_ms)) return NULL;
        tl_os_lock(monitor->lock);
        add_sample(monitor, false);
        tl_os_unlock(monitor->lock);
    }
}

tl_monitor *tl_start_monitor(const tl_process *process, const char *folder, bool measures_speed) {
    tl_monitor *monitor = malloc(sizeof *monitor);
    if (!monitor) return NULL;
    open_monitor(process, folder, monitor);
    add_sample(monitor, false);
    monitor->probe.measures_speed = measures_speed;
    monitor->stop_latch = tl_new_latch();
    if (monitor->stop_latch >= 0 && (monitor->lock = tl_os_new_monitor()))
        monitor->thread = tl_os_start_thread(keep_sampling, monitor);
    return monitor;
}

void tl_pause_monitor(tl_monitor *monitor) {
    if (!monitor) return;
    if (monitor->thread) tl_os_lock(monitor->lock);
    if (monitor->file >= 0) tl_os_close(monitor->file);
}

void tl_resume_monitor(tl_monitor *monitor, const char *folder) {
    if (!monitor) return;
    tl_arena scratch = tl_arena_new(&monitor->diag);
    monitor->file = open_file(&scratch, folder);
    tl_arena_free(&scratch);
    if (monitor->thread) tl_os_unlock(monitor->lock);
}

void tl_stop_monitor(tl_monitor *monitor) {
    if (!monitor) return;
    if (monitor->thread) {
        tl_set_latch(monitor->stop_latch);
        tl_os_join(monitor->thread);
    }
    monitor->probe.measures_speed = false; // It would move the caller's thread.
    add_sample(monitor, false);
    close_monitor(monitor);
    free(monitor);
}

void tl_sample_before_snapshot(const tl_process *process, const char *folder) {
    tl_monitor monitor;
    open_monitor(process, folder, &monitor);
    add_sample(&monitor, true);
    close_monitor(&monitor);
}
