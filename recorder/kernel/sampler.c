#include "recorder/kernel/sampler.h"

#include "base/units.h"
#include "model/frame_marks.h"
#include "recorder/flight/segment_file.h"
#include "recorder/ipc/target.h"
#include "recorder/kernel/blocked_threads.h"
#include "recorder/kernel/sample_file.h"
#include "recorder/kernel/waits.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#ifdef __x86_64__
#define CAN_UNWIND true
#else
#define CAN_UNWIND false
#endif

enum {
    NAME_SIZE = 16,
    MOST_ENDED_THREADS = 1024,
    FLUSH_EVERY = 100 * TL_NS_PER_MS,
    LONGEST_HOST_START = 500 * TL_NS_PER_MS,
    // The runtime uses the memory of collected methods again, and does not say so.
    RULES_LAST = 2 * TL_NS_PER_SECOND,
};

typedef enum {
    NAMED, // By the program, or it was there before us.
    UNNAMED,
    TAKEN_FOR_SENDER,
    RUNS_MANAGED_CODE,
} thread_naming;

typedef struct {
    uint32_t index; // In the file; 0 until it has a sample under this name.
    uint32_t id, inner_id;
    thread_naming naming;
    bool has_ended;
    char name[NAME_SIZE];
} sampled_thread;

struct tl_sampler {
    tl_diag diag;
    tl_arena arena;
    pthread_t thread;
    int stop_signal, descriptor;
    bool is_in_container, was_throttled;
    unsigned early_senders;
    char program_name[NAME_SIZE];
    uint64_t periods_sampled;
    _Atomic uint64_t lost;
    atomic_bool failed;

    tl_timers timers;
    tl_address_space space;
    tl_sample_file file;
    tl_arena file_arena;
    tl_sample_file_header header;
    const char *path;
    _Atomic uint64_t segment, wanted_segment; // 0 for a plain file.
    _Atomic int64_t wanted_start;
    tl_wait_watch waits;
    tl_map thread_by_id, timer_by_thread_and_cpu, written; // The last holds mappings and their symbols.
    TL_ARRAY(sampled_thread) threads;
    size_t ended_threads;
    int64_t first_cpu_time, last_cpu_time; // For where the timers' own totals will not do.
    tl_map facts_by_address;
    TL_ARRAY(tl_code_facts) facts;
    tl_unwound_stack stack;
};

// Whether this is the first time. A mapping itself is its item 0.
static bool is_unwritten(tl_sampler *sampler, const tl_code_mapping *mapping, uint32_t item) {
    size_t before = sampler->written.count;
    return tl_map_put(&sampler->arena, &sampler->written, tl_pair(mapping->id, item), 0) &&
           sampler->written.count > before;
}

// The file gets only the mappings and symbols that samples meet.
static tl_code_facts learn_address(tl_sampler *sampler, const tl_code_mapping *mapping, uint64_t address,
                                   bool is_return) {
    tl_native_place place;
    const tl_native_place *native =
        tl_find_native_place(&sampler->space, mapping, address - is_return, &place) ? &place : NULL;
    if (is_unwritten(sampler, mapping, 0)) {
        tl_write_mapping(&sampler->file, mapping, native);
        if (!native && tl_is_write_barrier(&sampler->space, mapping))
            tl_write_symbol(&sampler->file, mapping->id, mapping->start, mapping->end - mapping->start,
                            "[write barrier]");
    }
    const tl_elf_symbol *symbol = native ? native->symbol : NULL;
    if (symbol && is_unwritten(sampler, mapping, (uint32_t)symbol->start + 1)) {
        const char *name = tl_demangle(&sampler->file_arena, symbol->name);
        if (name)
            tl_write_symbol(&sampler->file, mapping->id, symbol->start + place.bias, symbol->size, name);
    }
    return (tl_code_facts){true, native,
                           tl_find_unwind_rule(&sampler->space, mapping, native, address, is_return)};
}

static tl_code_facts describe_address(void *context, uint64_t address, bool is_return) {
    tl_sampler *sampler = context;
    uint64_t key = address * 2 + is_return;
    uint32_t known = address >> 63 ? TL_NONE : tl_map_get(&sampler->facts_by_address, key);
    if (known != TL_NONE) return sampler->facts.items[known];
    const tl_code_mapping *mapping = tl_code_mapping_at(&sampler->space, address - is_return);
    if (!mapping) return (tl_code_facts){0};
    tl_code_facts facts = learn_address(sampler, mapping, address, is_return);
    if (TL_PUSH(&sampler->arena, &sampler->facts, facts))
        tl_map_put(&sampler->arena, &sampler->facts_by_address, key, (uint32_t)sampler->facts.count - 1);
    return facts;
}

static tl_bytes read_live_stack(void *context, uint64_t address) {
    tl_sampler *sampler = context;
    return tl_read_live_stack(&sampler->space.live_stacks, address);
}

static void forget_addresses(tl_sampler *sampler) {
    tl_map_release(&sampler->arena, &sampler->facts_by_address);
    sampler->facts.count = 0;
    sampler->space.code_was_replaced = false;
}

static void set_name(sampled_thread *thread, const char *name, thread_naming naming) {
    snprintf(thread->name, sizeof thread->name, "%.*s", (int)strcspn(name, "\n"), name);
    thread->naming = naming;
    thread->index = 0;
}

static const char *read_thread_file(const tl_sampler *sampler, tl_arena *scratch, uint32_t id,
                                    const char *name) {
    const char *path = tl_format(scratch, "/proc/%d/task/%u/%s", sampler->timers.rings.pid, id, name);
    return path ? tl_read_kernel_file(scratch, path, NULL) : NULL;
}

// Without a name, it has the one that it has now. NULL when there is no memory.
static sampled_thread *add_thread(tl_sampler *sampler, uint32_t id, const char *name) {
    tl_arena scratch = tl_arena_new(&sampler->diag);
    sampled_thread thread = {.id = id, .inner_id = id};
    if (!name) name = read_thread_file(sampler, &scratch, id, "comm");
    set_name(&thread, name ? name : "", NAMED);
    if (sampler->is_in_container) // The runtime's events use the ids of the inside.
        thread.inner_id =
            (uint32_t)tl_keyed_number(read_thread_file(sampler, &scratch, id, "status"), "NSpid:", id);
    tl_arena_free(&scratch);
    bool ok = TL_PUSH(&sampler->arena, &sampler->threads, thread) &&
              tl_map_put(&sampler->arena, &sampler->thread_by_id, id, (uint32_t)sampler->threads.count - 1);
    return ok ? &TL_LAST(&sampler->threads) : NULL;
}

static sampled_thread *known_thread(const tl_sampler *sampler, uint32_t id) {
    uint32_t number = tl_map_get(&sampler->thread_by_id, id);
    return number == TL_NONE ? NULL : &sampler->threads.items[number];
}

// A thread that began while the timers were being set may have inherited one and been given another.
static bool is_own_timer(tl_sampler *sampler, const sampled_thread *thread, const tl_kernel_record *record) {
    if (record->time < sampler->timers.changed_at) return true;
    uint32_t timer = (uint32_t)record->sample.timer & INT32_MAX;
    uint32_t *first = tl_map_at(&sampler->arena, &sampler->timer_by_thread_and_cpu,
                                tl_pair((uint32_t)(thread - sampler->threads.items), record->cpu));
    if (first && *first == TL_NONE) *first = timer;
    return first && *first == timer;
}

// A new thread has the name of the one that started it, which would mislead; the program's stands for none.
// The runtime does not name the thread that sends a session's events, but its diagnostics thread starts it.
static void start_thread(tl_sampler *sampler, const tl_kernel_record *record) {
    const sampled_thread *parent = known_thread(sampler, record->parent);
    bool is_sender = parent && strcmp(parent->name, TL_TRACER_THREAD) == 0;
    sampled_thread *thread =
        add_thread(sampler, record->tid, is_sender ? TL_TRACER_THREAD : sampler->program_name);
    if (thread) thread->naming = is_sender ? TAKEN_FOR_SENDER : UNNAMED;
}

// In a runtime that is starting up, the main thread starts the senders: they are the first to stay unnamed.
// No sender runs managed code, so the program's own work is never taken for one's.
static void review_name(tl_sampler *sampler, sampled_thread *thread) {
    if (thread->naming == UNNAMED && sampler->early_senders) {
        unsigned earlier = 0;
        for (const sampled_thread *other = sampler->threads.items; other < thread; other++)
            earlier += other->naming != NAMED;
        if (earlier < sampler->early_senders) set_name(thread, TL_TRACER_THREAD, TAKEN_FOR_SENDER);
    }
    if (thread->naming == TAKEN_FOR_SENDER && sampler->stack.has_managed)
        set_name(thread, sampler->program_name, RUNS_MANAGED_CODE);
}

// The leaf becomes a caller, and a reader looks a caller up one byte earlier.
static void add_kernel_frame(tl_unwound_stack *stack) {
    stack->depth = TL_MIN(stack->depth + 1, TL_DEEPEST_UNWOUND);
    stack->frames[0]++;
    memmove(stack->frames + 1, stack->frames, (stack->depth - 1) * sizeof *stack->frames);
    stack->frames[0] = TL_KERNEL_MARK;
}

static uint32_t index_of(tl_sampler *sampler, sampled_thread *thread) {
    if (!thread->index) thread->index = tl_write_thread(&sampler->file, thread->inner_id, thread->name);
    return thread->index;
}

static void store_sample(tl_sampler *sampler, const tl_kernel_record *record) {
    uint32_t periods = tl_periods_of(&sampler->timers, record);
    sampled_thread *thread = known_thread(sampler, record->tid);
    if (!thread) thread = add_thread(sampler, record->tid, NULL);
    if (!thread || !periods || !is_own_timer(sampler, thread, record)) return;
    sampler->periods_sampled += periods;
    tl_advance_sample_file(&sampler->file, record->time);
    tl_unwind(&record->sample.state, (tl_code_guide){describe_address, sampler, read_live_stack},
              &sampler->stack);
    if (record->sample.is_in_kernel) add_kernel_frame(&sampler->stack);
    review_name(sampler, thread);
    tl_write_sample(&sampler->file, index_of(sampler, thread), record->cpu, periods, &sampler->stack);
}

static uint32_t index_in_file(void *context, uint32_t id) {
    tl_sampler *sampler = context;
    sampled_thread *thread = known_thread(sampler, id);
    if (!thread) thread = add_thread(sampler, id, NULL);
    return thread ? index_of(sampler, thread) : 0;
}

// A thread that was sampled while it started may never be sampled again, and must still get its name.
static void rename_thread(tl_sampler *sampler, sampled_thread *thread, const char *name) {
    bool is_in_file = thread->index;
    set_name(thread, name, NAMED);
    if (is_in_file) thread->index = tl_write_thread(&sampler->file, thread->inner_id, thread->name);
}

// A program may start millions of threads in a long recording.
static void forget_ended_threads(tl_sampler *sampler) {
    tl_map_release(&sampler->arena, &sampler->thread_by_id);
    tl_map_release(&sampler->arena, &sampler->timer_by_thread_and_cpu);
    uint32_t kept = 0;
    TL_EACH(const sampled_thread, thread, &sampler->threads) {
        if (!thread->has_ended && tl_map_put(&sampler->arena, &sampler->thread_by_id, thread->id, kept))
            sampler->threads.items[kept++] = *thread;
    }
    sampler->threads.count = kept;
    sampler->ended_threads = 0;
    sampler->early_senders = 0;
}

static void end_thread(tl_sampler *sampler, sampled_thread *thread) {
    thread->has_ended = true;
    if (++sampler->ended_threads > MOST_ENDED_THREADS + sampler->threads.count / 2)
        forget_ended_threads(sampler);
}

static void note_loss(tl_sampler *sampler, uint64_t count) {
    sampler->lost += count;
    tl_note_lost_samples(&sampler->file, count);
}

static void handle(tl_sampler *sampler, const tl_kernel_record *record) {
    if (sampler->space.code_was_replaced) forget_addresses(sampler);
    tl_watch_record(&sampler->waits, record);
    sampled_thread *thread = known_thread(sampler, record->tid);
    switch (record->kind) {
    case TL_KERNEL_SAMPLE: store_sample(sampler, record); break;
    case TL_KERNEL_MAPPING:
        tl_add_code_mapping(
            &sampler->space,
            (tl_code_mapping){.start = record->mapping.start,
                              .end = record->mapping.start + record->mapping.size,
                              .offset = record->mapping.offset,
                              .path = strcmp(record->name, "//anon") == 0 ? "" : record->name},
            record->mapping.inode);
        break;
    case TL_KERNEL_THREAD_START:
        if (!thread || thread->has_ended) start_thread(sampler, record);
        break;
    case TL_KERNEL_THREAD_NAME:
        if (thread) rename_thread(sampler, thread, record->name);
        break;
    case TL_KERNEL_THREAD_EXIT:
        if (thread && !thread->has_ended) end_thread(sampler, thread);
        break;
    case TL_KERNEL_LOSS:
        note_loss(sampler, record->lost);
        tl_read_code_mappings(&sampler->space); // Some of those may have been lost too.
        break;
    case TL_KERNEL_THROTTLING: sampler->was_throttled = true; break;
    case TL_KERNEL_SWITCH_OUT:
    case TL_KERNEL_SWITCH_IN: break;
    }
}

static void drain(tl_sampler *sampler) {
    if (!tl_read_rings(&sampler->timers.rings)) return;
    tl_begin_wait_round(&sampler->waits);
    TL_EACH(const tl_kernel_record, record, &sampler->timers.rings.records) {
        if (tl_ok(&sampler->diag)) handle(sampler, record);
    }
    tl_release_records(&sampler->timers.rings);
    int64_t changed_at = sampler->timers.changed_at;
    tl_end_wait_round(&sampler->waits);
    if (sampler->timers.changed_at != changed_at)
        tl_map_release(&sampler->arena, &sampler->timer_by_thread_and_cpu);
    tl_forget_live_stacks(&sampler->space.live_stacks);
}

static void note_cpu_time(tl_sampler *sampler) {
    int64_t used = tl_cpu_time_of(sampler->timers.rings.pid);
    if (used) sampler->last_cpu_time = used;
}

static bool begin_file(tl_sampler *sampler) {
    tl_arena *arena = &sampler->file_arena;
    uint64_t segment = sampler->wanted_segment;
    if (!segment &&
        (sampler->descriptor = open(sampler->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)) < 0)
        return tl_fail_errno(&sampler->diag, "create", sampler->path);
    tl_output *out = segment ? tl_open_segment(arena, sampler->path, segment)
                             : tl_output_to_descriptor(arena, sampler->descriptor, sampler->path);
    if (out) tl_begin_sample_file(arena, out, sampler->header, &sampler->file);
    sampler->segment = segment;
    return out;
}

static void end_file(tl_sampler *sampler) {
    tl_end_sample_file(&sampler->file, tl_os_monotonic_ns());
    tl_output_close(sampler->file.out);
    sampler->file.out = NULL;
}

// Each segment names its own threads and symbols, since the earlier ones will be dropped.
static void begin_next_segment(tl_sampler *sampler) {
    tl_write_open_waits(&sampler->waits);
    end_file(sampler);
    tl_arena_free(&sampler->file_arena);
    sampler->header.start = sampler->wanted_start;
    if (!begin_file(sampler)) return;
    TL_EACH(sampled_thread, thread, &sampler->threads) thread->index = 0;
    tl_map_release(&sampler->arena, &sampler->written);
    forget_addresses(sampler);
    tl_describe_held_stacks(&sampler->waits);
}

static void *keep_draining(void *context) {
    tl_sampler *sampler = context;
    struct pollfd stop = {sampler->stop_signal, POLLIN, 0};
    struct timespec patience = {0};
    int64_t flushed = tl_os_monotonic_ns(), learnt = flushed;
    while (tl_ok(&sampler->diag) && ppoll(&stop, 1, &patience, NULL) <= 0) {
        drain(sampler);
        patience.tv_nsec = tl_wait_watch_patience(&sampler->waits, tl_timers_patience(&sampler->timers));
        int64_t now = tl_os_monotonic_ns();
        if (now - flushed >= FLUSH_EVERY) {
            tl_flush_sample_file(&sampler->file);
            note_cpu_time(sampler);
            flushed = now;
        }
        if (now - learnt >= RULES_LAST) {
            forget_addresses(sampler);
            learnt = now;
        }
        if (sampler->wanted_segment != sampler->segment) begin_next_segment(sampler);
    }
    sampler->failed = !tl_ok(&sampler->diag);
    return NULL;
}

// A launched program cannot be sampled before its runtime connects, but the kernel has counted that time.
static void add_host_samples(tl_sampler *sampler) {
    sampled_thread *first = known_thread(sampler, (uint32_t)sampler->timers.rings.pid);
    int64_t time = tl_cpu_time_of(sampler->timers.rings.pid);
    if (!first || time > LONGEST_HOST_START)
        return; // The process did something else before it ran the program.
    first->index = tl_write_thread(&sampler->file, first->inner_id, first->name);
    sampler->stack = (tl_unwound_stack){.depth = 1, .frames = {TL_HOST_MARK}};
    for (; time >= sampler->timers.period; time -= sampler->timers.period)
        tl_write_sample(&sampler->file, first->index, 0, 1, &sampler->stack);
}

static bool begin(tl_sampler *sampler, const tl_process *process, const tl_sampler_plan *plan) {
    tl_arena *arena = &sampler->arena;
    if (!CAN_UNWIND)
        return tl_fail(&sampler->diag, TL_ERROR_UNSUPPORTED_RUNTIME, "it needs an x86-64 machine.");
    tl_sample_file_header header = {.process_id = (uint32_t)process->inner_pid,
                                    .process_name = tl_copy_string(arena, process->name),
                                    .period = TL_NS_PER_SECOND / plan->rate,
                                    .start = tl_os_monotonic_ns()};
    sampler->timers.keeps_rate = plan->keeps_rate;
    if (!tl_open_timers(arena, process->pid, header.period, &sampler->timers) ||
        !tl_read_code_mappings(&sampler->space))
        return false;
    note_cpu_time(sampler);
    sampler->first_cpu_time = sampler->last_cpu_time;
    TL_EACH(const uint32_t, id, &sampler->timers.events.first_threads) {
        if (!add_thread(sampler, *id, NULL)) return false;
    }
    if ((sampler->stop_signal = eventfd(0, EFD_CLOEXEC)) < 0)
        return tl_fail_errno(&sampler->diag, "create", plan->path);
    header.thread_name = memcpy(sampler->program_name, sampler->threads.items[0].name, NAME_SIZE);
    header.cpu_count = sampler->timers.rings.cpu_count;
    header.samples_kernel = sampler->timers.events.plan.features.samples_kernel;
    sampler->header = header;
    sampler->wanted_segment = plan->is_segmented;
    if (!(sampler->path = tl_copy_string(arena, plan->path)) || !header.process_name || !begin_file(sampler))
        return false;
    if (plan->is_launched) add_host_samples(sampler);
    sampler->waits = (tl_wait_watch){arena,
                                     &sampler->space,
                                     &sampler->file,
                                     {describe_address, sampler, NULL},
                                     .index_in_file = index_in_file};
    tl_begin_wait_watch(&sampler->waits, &sampler->timers);
    return tl_ok(&sampler->diag) &&
           (pthread_create(&sampler->thread, NULL, keep_draining, sampler) == 0 ||
            tl_fail(&sampler->diag, TL_ERROR_LIMIT_EXCEEDED, "no thread could be started."));
}

// Passes the sampler's error on, and returns whether there was none.
static bool finish(tl_diag *diag, tl_sampler *sampler) {
    bool ok = tl_ok(&sampler->diag) || tl_fail(diag, sampler->diag.error, "%s", sampler->diag.message);
    if (sampler->file.out) tl_output_close(sampler->file.out);
    tl_close_wait_watch(&sampler->waits);
    tl_close_timers(&sampler->timers);
    tl_close_address_space(&sampler->space);
    if (sampler->stop_signal >= 0) close(sampler->stop_signal);
    if (sampler->descriptor >= 0) close(sampler->descriptor);
    tl_arena_free(&sampler->file.stack_arena);
    tl_arena_free(&sampler->file_arena);
    tl_arena_free(&sampler->arena);
    tl_diag_free(&sampler->diag);
    free(sampler);
    return ok;
}

tl_sampler *tl_start_sampler(tl_diag *diag, const tl_process *process, const tl_sampler_plan *plan) {
    tl_sampler *sampler = calloc(1, sizeof *sampler);
    if (!sampler) {
        tl_fail(diag, TL_ERROR_OUT_OF_MEMORY, "there is not enough memory.");
        return NULL;
    }
    sampler->arena = sampler->file_arena = tl_arena_new(&sampler->diag);
    sampler->stop_signal = sampler->descriptor = -1;
    sampler->is_in_container = process->inner_pid != process->pid;
    sampler->early_senders = plan->early_senders;
    sampler->space = tl_open_address_space(&sampler->arena, process);
    sampler->space.symbol_folders = plan->symbol_folders;
    if (begin(sampler, process, plan)) return sampler;
    if (sampler->descriptor >= 0) unlink(plan->path);
    finish(diag, sampler);
    return NULL;
}

bool tl_sampler_sees_waits(const tl_sampler *sampler) {
    return tl_sees_wait_stacks(&sampler->waits);
}

tl_sampler_progress tl_sampler_peek(tl_sampler *sampler) {
    return (tl_sampler_progress){sampler->lost, sampler->failed, sampler->segment};
}

void tl_cut_samples(tl_sampler *sampler, uint64_t segment, int64_t start) {
    sampler->wanted_start = start;
    sampler->wanted_segment = segment;
}

static void warn_of_gaps(tl_diag *diag, const tl_sampler *sampler, int64_t running) {
    int64_t unseen = running - (int64_t)(sampler->periods_sampled + sampler->lost) * sampler->timers.period;
    bool lacks_much = unseen > TL_NS_PER_SECOND && unseen > running / 3;
    if (sampler->was_throttled)
        TL_WARN(diag, sampler_throttled);
    else if (lacks_much && sampler->timers.events.plan.features.samples_kernel)
        TL_WARN(diag, short_threads_unseen, unseen, running);
    else if (lacks_much)
        TL_WARN(diag, system_time_unseen, unseen, running);
}

bool tl_stop_sampler(tl_diag *diag, tl_sampler *sampler, tl_sampler_progress *progress) {
    eventfd_write(sampler->stop_signal, 1);
    pthread_join(sampler->thread, NULL);
    tl_timer_totals totals = tl_stop_timers(&sampler->timers);
    sampler->timers.keeps_rate = true;
    *progress = tl_sampler_peek(sampler);
    if (!sampler->file.out) return finish(diag, sampler); // Its next segment could not be made.
    drain(sampler);
    tl_write_open_waits(&sampler->waits);
    // A ring tells of a loss only before its next record.
    if (totals.lost > sampler->lost) note_loss(sampler, totals.lost - sampler->lost);
    end_file(sampler);
    bool has_total = sampler->timers.events.plan.features.spares_children && !sampler->timers.was_ever_sparse;
    warn_of_gaps(diag, sampler,
                 has_total ? totals.running : sampler->last_cpu_time - sampler->first_cpu_time);
    if (sampler->timers.was_ever_sparse) TL_WARN(diag, samples_thinned);
    *progress = tl_sampler_peek(sampler);
    return finish(diag, sampler);
}
