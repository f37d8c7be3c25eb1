#include "recorder/children.h"

#include "base/os/thread.h"
#include "base/units.h"
#include "recorder/os/latch.h"
#include "recorder/recorder.h"

#include <ctype.h>
#include <stdatomic.h>

enum {
    // How often to look for the children of a process that we attached to: to record them, or to list them.
    EAGER_SEARCH = 200 * TL_NS_PER_MS,
    SEARCH = TL_NS_PER_SECOND,
    MOST_NAMED = 4
};

struct tl_child {
    int pid;
    const char *name;
    const tl_launch *holder; // The launch that keeps it waiting; NULL if it runs already.
    tl_record_options options;
    int stop_latch;
    tl_os_thread *thread;
    bool is_recorded;
    _Atomic int64_t bytes;
    atomic_bool has_ended;
    char problem[TL_MESSAGE_SIZE]; // Why it was not recorded.
};

static void on_status(void *context, tl_record_phase phase, const tl_record_status *status) {
    (void)phase;
    ((tl_child *)context)->bytes = status->bytes;
}

static bool on_snapshot(void *context, const tl_taken_snapshot *snapshot) {
    (void)context;
    (void)snapshot;
    return true;
}

static void *record_child(void *context) {
    tl_child *child = context;
    tl_diag diag = {0};
    tl_arena arena = tl_arena_new(&diag);
    tl_process process;
    tl_record_status status = {0};
    child->options.process = &process;
    child->is_recorded = tl_find_process(&arena, child->pid, &process) &&
                         tl_record_child(&arena, &child->options, child->holder, child->stop_latch, &status);
    if (child->holder) tl_resume_runtime(child->holder, child->pid);
    memcpy(child->problem, diag.message, sizeof child->problem);
    child->bytes = status.bytes;
    tl_arena_free(&arena);
    tl_diag_free(&diag);
    child->has_ended = true;
    return NULL;
}

// The name is the program's to choose, so it is made safe for a path.
static const char *folder_of(const tl_children *children, const tl_child *child) {
    char *name = tl_format(children->arena, "%s-%d", *child->name ? child->name : "process", child->pid);
    for (char *at = name; at && *at; at++)
        if (!isalnum((unsigned char)*at) && (at == name || !strchr(".-", *at))) *at = '_';
    return name ? tl_format(children->arena, "%s/" TL_CHILDREN_FOLDER "/%s",
                            children->options->recording.folder, name)
                : NULL;
}

// The first process's recorder keeps the limits. Samples of two samplers could not be added up.
static bool start_recorder(tl_children *children, tl_child *child) {
    tl_record_options *options = &child->options;
    *options = *children->options;
    options->duration = options->max_size = 0;
    options->sampler = children->status->uses_kernel_sampler ? TL_SAMPLER_KERNEL : TL_SAMPLER_RUNTIME;
    options->observer = (tl_record_observer){child, on_status, on_snapshot, NULL};
    options->recording.folder = folder_of(children, child);
    if (!options->recording.folder || !tl_make_parents(children->arena, options->recording.folder, 0700))
        return false;
    child->stop_latch = children->stop_latch;
    child->thread = tl_os_start_thread(record_child, child);
    return child->thread;
}

static void add_child(tl_children *children, int pid, const char *name, const tl_launch *holder) {
    tl_child *child = TL_NEW(children->arena, tl_child, 1);
    if (child)
        *child = (tl_child){.pid = pid, .name = tl_copy_string(children->arena, name), .holder = holder};
    bool is_started = child && child->name && TL_PUSH(children->arena, &children->all, child) &&
                      children->is_open && start_recorder(children, child);
    if (holder && !is_started) tl_resume_runtime(holder, pid);
}

static bool is_known(const tl_children *children, int pid) {
    TL_EACH(tl_child *const, child, &children->all) {
        if ((*child)->pid == pid) return true;
    }
    return false;
}

static void search_descendants(tl_children *children) {
    tl_diag ignored = {0};
    tl_arena scratch = tl_arena_new(&ignored);
    tl_u32_array pids = tl_list_descendants(&scratch, children->status->target.process.pid);
    TL_EACH(const uint32_t, pid, &pids) {
        tl_process process;
        if (!is_known(children, (int)*pid) && tl_is_dotnet_process(&scratch, (int)*pid, &process))
            add_child(children, process.pid, process.name, NULL);
    }
    tl_arena_free(&scratch);
}

static void join(tl_child *child) {
    if (child->thread) tl_os_join(child->thread);
    child->thread = NULL;
}

bool tl_open_children(tl_children *children) {
    if (!children->options->children) return true;
    children->is_open = (children->stop_latch = tl_new_latch()) >= 0;
    return children->is_open || tl_fail_errno(children->arena->diag, "make", "an event");
}

void tl_poll_children(tl_children *children) {
    const tl_launch *launch = children->launch;
    for (; children->notes_seen < launch->others.count; children->notes_seen++) {
        const tl_launched_runtime *other = &launch->others.items[children->notes_seen];
        add_child(children, other->pid, other->name, children->options->children ? launch : NULL);
    }
    if (children->options->process && tl_os_monotonic_ns() >= children->search_due) {
        search_descendants(children);
        children->search_due = tl_os_monotonic_ns() + (children->is_open ? EAGER_SEARCH : SEARCH);
    }
    TL_EACH(tl_child *const, child, &children->all) {
        if ((*child)->has_ended) join(*child);
    }
}

int64_t tl_size_of_children(const tl_children *children) {
    int64_t bytes = 0;
    TL_EACH(tl_child *const, child, &children->all) bytes += (*child)->bytes;
    return bytes;
}

void tl_close_children(tl_children *children) {
    children->search_due = TL_NEVER;
    if (!children->is_open) return;
    children->is_open = false;
    tl_set_latch(children->stop_latch);
    TL_EACH(tl_child *const, child, &children->all) join(*child);
    tl_free_latch(children->stop_latch);
    tl_remove_from_recording(children->recording, TL_CHILDREN_FOLDER); // Only if it is empty.
}

typedef struct {
    size_t count;
    const char *names, *problem;
} child_list;

static child_list list_children(const tl_children *children, bool recorded) {
    child_list list = {0, "", ""};
    TL_EACH(tl_child *const, each, &children->all) {
        const tl_child *child = *each;
        if (child->is_recorded != recorded || !list.names) continue;
        if (*child->problem) list.problem = child->problem;
        if (list.count < MOST_NAMED)
            list.names = tl_format(children->arena, "%s%s%s %d", list.names, list.count ? ", " : "",
                                   child->name, child->pid);
        else if (list.count == MOST_NAMED)
            list.names = tl_format(children->arena, "%s, ...", list.names);
        list.count++;
    }
    return list;
}

void tl_report_children(const tl_children *children) {
    tl_diag *diag = children->arena->diag;
    child_list recorded = list_children(children, true), missed = list_children(children, false);
    if (recorded.count) TL_WARN(diag, children_recorded, recorded.count, recorded.names);
    if (missed.count && !children->options->children)
        TL_WARN(diag, children_ignored, missed.count, missed.names);
    if (missed.count && *missed.problem)
        TL_WARN(diag, children_failed, missed.count, missed.names, missed.problem);
}
