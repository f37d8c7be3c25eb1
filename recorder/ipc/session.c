#include "recorder/ipc/session.h"

#include "base/compress.h"
#include "base/os/file.h"
#include "base/os/thread.h"
#include "base/units.h"
#include "dotnet/events.h"
#include "readers/nettrace/module_events.h"
#include "recorder/ipc/relay.h"
#include "recorder/os/connection.h"
#include "recorder/os/latch.h"

#include <errno.h>
#include <stdlib.h>

enum {
    ASSEMBLY_UNLOAD_EVENT = 155,
    ASSEMBLY_END_EVENT = 156,
    COLLECTIBLE_ASSEMBLY = 8,
    FIRST_GENERATIONS = 4,
    MOST_WALKS = 4,
    LONGEST_WALKING = 500 * TL_NS_PER_MS,
    PRIVATE_FILE = 0600
};

struct tl_session {
    const tl_target *target;
    tl_session_plan plan;
    uint64_t id;
    int connection, file, ended;
    tl_os_thread *thread;
    tl_relay relay;
    int64_t start_work, stop_work;

    // The thread's own while it runs. Reading has a diag apart, because bytes that we cannot read are
    // still stored.
    tl_diag diag, reading_diag;
    tl_arena arena, reading_arena;
    tl_output *out;
    tl_capture capture;
    tl_session_progress latest;
    int64_t first_walk_time, end_time;

    tl_os_monitor *lock; // Guards the rest.
    tl_session_progress published;
    tl_diag module_diag;
    tl_arena module_arena;
    tl_module_array modules; // After those that were forgotten.
    size_t forgotten_modules;
};

static void publish(tl_session *session) {
    session->latest.lost_events = session->capture.lost_events;
    session->latest.start_clock_ns = session->capture.start_clock_ns;
    session->latest.failed = !tl_ok(&session->diag);
    tl_os_lock(session->lock);
    session->latest.modules = session->forgotten_modules + session->modules.count;
    session->published = session->latest;
    tl_os_unlock(session->lock);
}

// Goes on reading after a failed write: a runtime whose socket is full would stall.
static size_t receive_and_store(tl_stream *stream, uint8_t *buffer, size_t capacity) {
    tl_session *session = stream->source;
    publish(session);
    size_t size = tl_receive(session->connection, buffer, capacity);
    session->latest.bytes += size;
    if (session->out) tl_write(session->out, buffer, size);
    return size;
}

static size_t receive_relayed(tl_stream *stream, uint8_t *buffer, size_t capacity) {
    tl_session *session = stream->source;
    publish(session);
    size_t size = tl_read_relayed(&session->relay, buffer, capacity);
    session->latest.bytes += size;
    if (!size && (errno = session->relay.write_error))
        tl_fail_errno(&session->diag, "write", session->plan.path);
    return size;
}

static bool on_module(void *context, const tl_event *event) {
    tl_session *session = context;
    tl_os_lock(session->lock);
    bool ok = tl_read_module_event(&session->module_arena, event, &session->modules);
    tl_os_unlock(session->lock);
    return ok;
}

// A size and a promoted size for each generation; the pinned heap's come after seven other fields.
static bool on_heap_stats(void *context, const tl_event *event) {
    tl_cursor cursor = tl_payload(event);
    uint64_t bytes = 0;
    for (int generation = 0; generation < FIRST_GENERATIONS; generation++) {
        bytes += tl_read_u64(&cursor);
        tl_read_u64(&cursor);
    }
    tl_take(&cursor, 2 * sizeof(uint64_t) + 3 * sizeof(uint32_t) + sizeof(uint16_t));
    ((tl_session *)context)->latest.collections++;
    ((tl_session *)context)->latest.heap_bytes = bytes + tl_read_u64(&cursor);
    return true;
}

static void count_walk(tl_session *session) {
    int64_t now = tl_os_monotonic_ns();
    if (!session->latest.walks++) session->first_walk_time = now;
    if (!session->plan.ends_repeated_walks || session->latest.walks <= MOST_WALKS ||
        now - session->first_walk_time < LONGEST_WALKING)
        return;
    session->latest.broken_off_after = now - session->first_walk_time;
    tl_break_off(session->connection);
}

static bool on_nodes(void *context, const tl_event *event) {
    tl_session *session = context;
    tl_cursor cursor = tl_payload(event);
    if (tl_read_u32(&cursor) == 0) count_walk(session); // The event's index.
    uint32_t count = tl_read_u32(&cursor);
    tl_read_u16(&cursor);
    for (; count && !cursor.failed; count--, session->latest.objects++) {
        tl_read_pointer(&cursor, session->capture.pointer_size);
        session->latest.object_bytes += tl_read_u64(&cursor);
        tl_take(&cursor, 2 * sizeof(uint64_t)); // The type and the number of edges.
    }
    return true;
}

static bool on_listed_assembly(void *context, const tl_event *event) {
    tl_cursor cursor = tl_payload(event);
    tl_take(&cursor, 3 * sizeof(uint64_t)); // Its id, its domain's and its binding's.
    ((tl_session *)context)->latest.collectible_assemblies += !!(tl_read_u32(&cursor) & COLLECTIBLE_ASSEMBLY);
    return true;
}

static bool on_unloaded_assembly(void *context, const tl_event *event) {
    (void)event;
    ((tl_session *)context)->latest.unloaded_assemblies++;
    return true;
}

static tl_event_handler select_handler(void *context, const tl_event_type *type) {
    (void)context;
    if (tl_is_module_event(type)) return on_module;
    if (type->provider == TL_PROVIDER_RUNDOWN && type->id == ASSEMBLY_END_EVENT) return on_listed_assembly;
    if (type->provider != TL_PROVIDER_RUNTIME) return NULL;
    if (type->id == ASSEMBLY_UNLOAD_EVENT) return on_unloaded_assembly;
    return type->id == TL_EVENT_GC_HEAP_STATS ? on_heap_stats
           : type->id == TL_EVENT_BULK_NODES  ? on_nodes
                                              : NULL;
}

static void *drain(void *context) {
    tl_session *session = context;
    tl_stream *stream = tl_stream_new(&session->reading_arena, "the stream",
                                      session->file >= 0 ? receive_relayed : receive_and_store, session);
    const tl_session_listener *listener = &session->plan.listener;
    tl_nettrace_readers readers = {
        .consumers = {{.context = session, .select = select_handler}, listener->consumer},
        .tap = listener->tap,
        .is_endless = session->file >= 0 || listener->tap.take};
    bool whole = stream && tl_read_nettrace(&session->reading_arena, stream, &readers, &session->capture);
    if (stream)
        tl_stream_read(stream, NULL, UINT64_MAX);
    else
        tl_out_of_memory(&session->diag);
    session->latest.complete = whole && tl_capture_is_complete(&session->capture);
    session->latest.ended = true;
    session->end_time = tl_os_monotonic_ns();
    publish(session);
    tl_set_latch(session->ended);
    return NULL;
}

static bool open_storage(tl_session *session) {
    tl_session_plan plan = session->plan;
    if (plan.storage == TL_STORE_NOWHERE) return true;
    if (plan.storage == TL_STORE_GROWING) {
        session->file = tl_os_create(plan.path, PRIVATE_FILE);
        return session->file >= 0 || tl_fail_errno(&session->diag, "write", plan.path);
    }
    session->out = tl_output_to_file(&session->arena, plan.path, PRIVATE_FILE);
    if (plan.storage == TL_STORE_COMPRESSED)
        session->out = tl_output_compressed(session->out, TL_COMPRESSION_ZSTD_RECORDS);
    return session->out;
}

static bool fail_to_relay(tl_session *session) {
    return tl_fail_errno(&session->diag, "start", "a helper process");
}

// A growing file is written by the relay, from the first byte after the answer.
static bool request_start(tl_session *session, tl_bytes request) {
    const tl_target *target = session->target;
    tl_cursor reply = {0};
    bool grows = session->file >= 0;

    if ((session->connection = tl_send_request(&session->diag, target, request)) < 0) return false;
    if (!grows && !tl_start_watching_relay(session->connection, target->process.pid, &session->relay))
        return fail_to_relay(session);
    if (!tl_receive_reply(&session->arena, target, session->connection, session->plan.work, &reply))
        return false;

    session->id = tl_read_u64(&reply);
    return !grows || tl_start_copying_relay(session->connection, session->file, &session->relay) ||
           fail_to_relay(session);
}

static int send_stop(tl_diag *diag, const tl_target *target, uint64_t id) {
    uint8_t request[TL_IPC_HEADER_SIZE + sizeof id];
    tl_put_ipc_header(request, TL_COMMAND_STOP_TRACING, sizeof request);
    memcpy(request + TL_IPC_HEADER_SIZE, &id, sizeof id);
    return tl_send_request(diag, target, (tl_bytes){request, sizeof request});
}

// Only the time of the answer matters. Whatever goes wrong here shows in the stream too.
static void await_answer(const tl_session *session, int connection) {
    tl_diag ignored = {0};
    tl_arena scratch = tl_arena_new(&ignored);
    tl_receive_reply(&scratch, session->target, connection, session->plan.work, &(tl_cursor){0});
    tl_arena_free(&scratch);
}

// The runtime serves one request at a time, and stopping no session does nothing.
static void await_collection(const tl_session *session) {
    int connection = send_stop(&(tl_diag){0}, session->target, 0);
    if (connection < 0) return;
    await_answer(session, connection);
    tl_disconnect(connection);
}

static void join_reader(tl_session *session) {
    if (!session->thread) return;
    tl_break_off(session->connection);
    tl_os_join(session->thread);
    session->thread = NULL;
}

static void finish_reading(tl_session *session) {
    tl_diag ignored = {0};
    tl_stop_session(&ignored, session);
    join_reader(session);
    tl_diag_free(&ignored);
}

static bool begin(tl_session *session, const tl_session_config *config) {
    tl_bytes request;
    unsigned major = session->target->major;
    if (!tl_encode_session_request(&session->arena, config, major, &request) || !open_storage(session))
        return false;
    int64_t asked = tl_os_monotonic_ns();
    if (!request_start(session, request)) return false;
    if (session->plan.predecessor) finish_reading(session->plan.predecessor);
    if ((session->ended = tl_new_latch()) >= 0) session->thread = tl_os_start_thread(drain, session);
    if (!session->thread) return tl_fail_errno(&session->diag, "start", "a thread");
    if (session->plan.collects && tl_collects_after_answer(major)) await_collection(session);
    session->start_work = tl_os_monotonic_ns() - asked;
    return true;
}

tl_session *tl_start_session(tl_diag *diag, const tl_target *target, const tl_session_config *config,
                             tl_session_plan plan) {
    tl_session *session = malloc(sizeof *session);
    tl_os_monitor *lock = session ? tl_os_new_monitor() : NULL;
    if (!lock) {
        free(session);
        tl_out_of_memory(diag);
        return NULL;
    }
    *session =
        (tl_session){.target = target, .plan = plan, .connection = -1, .file = -1, .ended = -1, .lock = lock};
    session->arena = tl_arena_new(&session->diag);
    session->reading_arena = tl_arena_new(&session->reading_diag);
    session->module_arena = tl_arena_new(&session->module_diag);
    if (begin(session, config)) return session;
    bool has_file = session->file >= 0;
    tl_close_session(diag, session, true);
    if (has_file) tl_os_remove(plan.path);
    return NULL;
}

tl_session_progress tl_session_peek(tl_session *session) {
    tl_os_lock(session->lock);
    tl_session_progress progress = session->published;
    tl_os_unlock(session->lock);
    progress.start_work = session->start_work;
    progress.stop_work = session->stop_work;
    return progress;
}

tl_module tl_session_module(tl_session *session, size_t index) {
    tl_os_lock(session->lock);
    tl_module module = session->modules.items[index - session->forgotten_modules];
    tl_os_unlock(session->lock);
    return module;
}

void tl_forget_session_modules(tl_session *session, size_t count) {
    tl_os_lock(session->lock);
    if (count == session->forgotten_modules + session->modules.count) {
        tl_arena_free(&session->module_arena);
        session->modules = (tl_module_array){0};
        session->forgotten_modules = count;
    }
    tl_os_unlock(session->lock);
}

static bool await_end(tl_diag *diag, tl_session *session) {
    uint64_t bytes = 0;
    for (int64_t slices = 0; !tl_await_latch(session->ended, TL_WAIT_SLICE_MS);) {
        uint64_t now = tl_session_peek(session).bytes;
        if (now != bytes)
            slices = 0;
        else if (!tl_keep_waiting(diag, session->target, session->plan.work, &slices))
            return false;
        bytes = now;
    }
    return true;
}

// The request can fail because the program is exiting, which ends the stream just as well: the stream
// decides.
bool tl_stop_session(tl_diag *diag, tl_session *session) {
    tl_diag asking = {0};
    bool ended = tl_session_peek(session).ended;
    int connection = ended ? -1 : send_stop(&asking, session->target, session->id);
    if (!ended && connection < 0) tl_stop_receiving(session->connection);
    ended = await_end(diag, session);
    tl_session_progress progress = tl_session_peek(session);
    bool collects = session->plan.collects && tl_collects_at_stop(session->target->major);
    if (progress.complete && collects && connection >= 0) {
        await_answer(session, connection);
        session->stop_work = tl_os_monotonic_ns() - session->end_time;
    }
    if (connection >= 0) tl_disconnect(connection);
    if (!ended || progress.complete || progress.broken_off_after) return ended;
    if (progress.failed) return true; // Closing reports that.
    if (!tl_ok(&asking)) return tl_fail(diag, asking.error, "%s", asking.message);
    return tl_fail_disconnected(diag, session->target);
}

bool tl_close_session(tl_diag *diag, tl_session *session, bool keep) {
    join_reader(session);
    tl_end_relay(&session->relay);
    bool discard = !keep && tl_ok(&session->diag);
    if (discard) tl_fail(&session->diag, TL_ERROR_OTHER, "discarded.");
    if (session->out) tl_output_close(session->out);
    if (session->file >= 0 && !tl_os_close(session->file))
        tl_fail_errno(&session->diag, "write", session->plan.path);
    bool ok =
        discard || tl_ok(&session->diag) || tl_fail(diag, session->diag.error, "%s", session->diag.message);
    if (session->connection >= 0) tl_disconnect(session->connection);
    tl_free_latch(session->ended);
    tl_os_free_monitor(session->lock);
    tl_arena_free(&session->arena);
    tl_arena_free(&session->reading_arena);
    tl_arena_free(&session->module_arena);
    tl_diag_free(&session->diag);
    tl_diag_free(&session->reading_diag);
    free(session);
    return ok;
}
