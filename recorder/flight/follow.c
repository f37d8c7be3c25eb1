#include "recorder/flight/follow.h"

#include "base/os/file.h"
#include "base/units.h"
#include "readers/input/inputs.h"
#include "recorder/flight/folder_tree.h"
#include "recorder/os/signals.h"

#define RUN_PREFIX "run-"

enum {
    SEARCH_EVERY_MS = 250,
    RETRY_SECONDS = 5, // For a process whose recording has ended while it lives on.
    MOST_KEPT_RUNS = 5
};

typedef struct {
    const tl_follow_plan *plan;
    const tl_record_options *options;
    tl_signals signals;
    int64_t deadline;
    int last_pid;
    int64_t last_end;
    size_t runs;
    int64_t last_saved[TL_MOST_RULES];
} follower;

static bool may_record(const follower *self, const tl_process *process) {
    return tl_process_has_name(process, self->plan->name) &&
           (process->pid != self->last_pid ||
            tl_os_monotonic_ns() - self->last_end > (int64_t)RETRY_SECONDS * TL_NS_PER_SECOND);
}

// Of several, as when a new instance starts before the old one ends, it takes the oldest.
static const tl_process *find_program(tl_arena *arena, const follower *self) {
    tl_process_array all = {0};
    const tl_process *oldest = NULL;
    tl_list_processes(arena, &all);
    TL_EACH(const tl_process, process, &all) {
        if (may_record(self, process) && (!oldest || process->start_ticks < oldest->start_ticks))
            oldest = process;
    }
    return oldest;
}

// NULL if a signal or the deadline comes first.
static const tl_process *await_program(tl_arena *scratch, follower *self) {
    for (bool is_first = true; tl_ok(scratch->diag) && tl_os_monotonic_ns() < self->deadline;
         is_first = false) {
        int number = tl_await_signal(&self->signals, -1, is_first ? 0 : SEARCH_EVERY_MS);
        if (number && !tl_is_trigger_signal(&self->options->flight, number)) return NULL;
        tl_arena_free(scratch);
        const tl_process *process = find_program(scratch, self);
        if (process) return process;
        if (is_first) self->plan->on_wait(self->plan->context);
    }
    return NULL;
}

// One that has been renamed, as to run-003-crash, is the user's.
static tl_string_array list_runs(tl_arena *scratch, const char *top) {
    tl_string_array runs = tl_list_numbered_folders(scratch, top, RUN_PREFIX);
    size_t kept = 0;
    TL_EACH(const char *const, name, &runs) {
        const char *number = *name + strlen(RUN_PREFIX);
        if (number[strspn(number, "0123456789")] == '/') runs.items[kept++] = *name;
    }
    runs.count = kept;
    return runs;
}

static bool is_flight_recording(tl_arena *scratch, const char *folder) {
    const tl_recording_notes *notes = tl_notes_in_folder(scratch, folder);
    return notes && notes->is_flight;
}

// A program that keeps crashing must not fill the disk. Nothing but flight recordings is ever removed.
static void drop_old_runs(tl_arena *scratch, const char *top) {
    tl_string_array runs = list_runs(scratch, top);
    for (size_t i = 0; i + MOST_KEPT_RUNS <= runs.count; i++) {
        const char *folder = tl_format(scratch, "%s/%s", top, runs.items[i]);
        if (folder && is_flight_recording(scratch, folder)) tl_remove_tree(scratch->diag, folder);
    }
}

static bool choose_folders(tl_arena *scratch, tl_record_options *run) {
    const char *top = run->recording.folder, *slash = tl_ends_with(top, "/") ? "" : "/";
    tl_string_array runs = list_runs(scratch, top);
    if (tl_is_flight(&run->flight)) drop_old_runs(scratch, top);
    run->flight.saves_folder = tl_format(scratch, "%s%s" TL_SAVES_FOLDER, top, slash);
    run->recording.folder = tl_format(scratch, "%s%s" RUN_PREFIX "%03llu", top, slash,
                                      (unsigned long long)tl_next_folder_number(&runs, RUN_PREFIX));
    return tl_ok(scratch->diag);
}

// Whether to go on to another.
static bool record_next_run(tl_arena *scratch, follower *self) {
    tl_record_options run = *self->options;
    run.flight.last_saved = self->last_saved;
    if (!(run.process = await_program(scratch, self))) return false;
    if (self->plan->follows && !choose_folders(scratch, &run)) return false;
    if (self->plan->follows && run.duration) run.duration = TL_MAX(self->deadline - tl_os_monotonic_ns(), 1);
    tl_stop_reason reason = self->plan->record_run(self->plan->context, &run);
    self->last_pid = run.process->pid;
    self->last_end = tl_os_monotonic_ns();
    self->runs++;
    return self->plan->follows && tl_ok(scratch->diag) && (reason == TL_STOP_EXIT || reason == TL_STOP_ERROR);
}

// It is better to hear of a wrong folder now than when the program starts.
static bool check_folder(tl_arena *arena, const tl_follow_plan *plan, const tl_recording_options *options) {
    const char *folder = options->folder;
    if (!plan->follows) {
        tl_recording recording;
        bool ok = tl_open_recording(arena, options, false, &recording);
        tl_close_recording(&recording);
        return ok;
    }
    const char *manifest = tl_format(arena, "%s/" TL_MANIFEST_NAME, folder);
    if (!manifest || !tl_make_parents(arena, folder, 0777)) return false;
    if (tl_os_path_info(manifest).kind != TL_FILE_MISSING)
        return TL_FAIL(arena->diag, output_is_a_recording, folder);
    if (tl_os_path_info(folder).kind == TL_FILE_REGULAR)
        return TL_FAIL(arena->diag, output_is_a_file, folder);
    return tl_os_path_info(folder).kind == TL_FILE_FOLDER || tl_os_make_folder(folder, 0700) ||
           tl_fail_errno(arena->diag, "make the folder", folder);
}

bool tl_follow_program(tl_arena *arena, const tl_follow_plan *plan, const tl_record_options *options) {
    bool has_deadline = plan->follows && options->duration;
    follower self = {plan, options,
                     .deadline = has_deadline ? tl_os_monotonic_ns() + options->duration : INT64_MAX};
    if (!check_folder(arena, plan, &options->recording)) return false;
    if (!tl_take_signals(&self.signals, tl_trigger_signals(&options->flight)))
        return tl_fail_errno(arena->diag, "watch for", "signals");
    tl_arena scratch = tl_arena_new(arena->diag);
    while (record_next_run(&scratch, &self)) continue;
    tl_arena_free(&scratch);
    tl_restore_signals(&self.signals);
    return self.runs || plan->follows ? tl_ok(arena->diag)
                                      : TL_FAIL(arena->diag, no_process_named, plan->name);
}
