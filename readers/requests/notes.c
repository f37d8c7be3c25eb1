// The handlers for the events of ASP.NET Core, HttpClient and the task library.
#include "dotnet/request_events.h"
#include "dotnet/request_names.h"
#include "readers/requests/reader.h"

bool tl_add_request_note(tl_request_reader *reader, const tl_event *event, tl_request_note note) {
    note.activity = tl_activity_path_of(event->activity);
    note.time = event->time;
    note.stack = event->stack;
    if (!tl_activity_key(&note.activity) && note.kind != TL_NOTE_ACTIVITY_STOP) {
        reader->log->untracked += note.kind == TL_NOTE_REQUEST;
        reader->texts.count = note.text;
        return true;
    }
    return TL_PUSH(reader->scratch, &reader->texts, '\0') && TL_PUSH(reader->scratch, &reader->notes, note);
}

static tl_request_note new_note(const tl_request_reader *reader, tl_note_kind kind) {
    return (tl_request_note){.kind = kind, .text = (uint32_t)reader->texts.count};
}

static bool on_request_start(void *context, const tl_event *event) {
    tl_request_reader *reader = context;
    tl_cursor cursor = tl_payload(event);
    tl_request_note note = new_note(reader, TL_NOTE_REQUEST);
    return tl_text_add_utf16(reader->scratch, &reader->texts, tl_read_utf16z(&cursor)) &&
           TL_PUSH(reader->scratch, &reader->texts, '\0') &&
           tl_text_add_utf16(reader->scratch, &reader->texts, tl_read_utf16z(&cursor)) &&
           tl_add_request_note(reader, event, note);
}

static bool on_stop(void *context, const tl_event *event) {
    return tl_add_request_note(context, event, new_note(context, TL_NOTE_STOP));
}

static bool on_http_start(void *context, const tl_event *event) {
    tl_request_reader *reader = context;
    tl_arena *scratch = reader->scratch;
    tl_cursor cursor = tl_payload(event);
    tl_read_utf16z(&cursor); // The scheme.
    tl_bytes host = tl_read_utf16z(&cursor);
    tl_read_u32(&cursor); // The port.
    tl_request_note note = new_note(reader, TL_NOTE_HTTP);
    reader->text.count = 0;
    return tl_text_add_utf16(scratch, &reader->text, tl_read_utf16z(&cursor)) &&
           tl_text_add_utf16(scratch, &reader->texts, host) &&
           tl_add_path_without_ids(scratch, &reader->texts, tl_text_string(&reader->text)) &&
           tl_add_request_note(reader, event, note);
}

static bool on_command_start(void *context, const tl_event *event) {
    tl_request_reader *reader = context;
    tl_cursor cursor = tl_payload(event);
    tl_request_note note = new_note(reader, TL_NOTE_COMMAND);
    reader->has_commands = true;
    reader->text.count = 0;
    return tl_text_add_utf16(reader->scratch, &reader->text, tl_read_utf16z(&cursor)) &&
           tl_add_sql_without_literals(reader->scratch, &reader->texts, tl_text_string(&reader->text)) &&
           tl_add_request_note(reader, event, note);
}

static bool on_command_stop(void *context, const tl_event *event) {
    return tl_add_request_note(context, event, new_note(context, TL_NOTE_COMMAND_STOP));
}

// These events are numbered as they are first written.
static tl_event_handler select_command_handler(const tl_event_type *type) {
    if (strcmp(type->name, "CommandStart") == 0) return on_command_start;
    return strcmp(type->name, "CommandStop") == 0 ? on_command_stop : NULL;
}

static tl_request_thread *thread_of(tl_request_reader *reader, const tl_event *event) {
    uint32_t index = tl_map_get(&reader->thread_by_id, event->thread_id);
    if (index != TL_NONE) return &reader->threads.items[index];
    tl_request_thread added = {.run.thread_id = (uint32_t)event->thread_id, .task_wait = TL_NONE};
    bool ok = tl_map_put(reader->scratch, &reader->thread_by_id, event->thread_id,
                         (uint32_t)reader->threads.count) &&
              TL_PUSH(reader->scratch, &reader->threads, added);
    return ok ? &TL_LAST(&reader->threads) : NULL;
}

static bool on_set_activity(void *context, const tl_event *event) {
    tl_request_reader *reader = context;
    tl_request_thread *thread = thread_of(reader, event);
    if (!thread || event->size < TL_GUID_SIZE) return thread != NULL;
    reader->has_runs = true;
    thread->run.end = event->time;
    if (tl_activity_key(&thread->run.activity) && !TL_PUSH(reader->scratch, &reader->runs, thread->run))
        return false;
    thread->run.activity = tl_activity_path_of(event->payload);
    thread->run.start = event->time;
    return true;
}

static bool begin_blocking(tl_request_reader *reader, const tl_event *event, uint32_t task) {
    tl_request_thread *thread = thread_of(reader, event);
    if (!thread) return false;
    // A wait that is still open has lost its end, so its length is not known.
    tl_task_wait *waits = reader->log->task_waits.items;
    if (thread->task_wait != TL_NONE) waits[thread->task_wait].end = waits[thread->task_wait].start;
    thread->blocking_task = task;
    thread->task_wait = (uint32_t)reader->log->task_waits.count;
    return TL_PUSH(reader->arena, &reader->log->task_waits,
                   (tl_task_wait){event->time, INT64_MAX, (uint32_t)event->thread_id, event->stack, task});
}

// Both events of a wait start with the scheduler and the task that the thread is running.
static uint32_t read_awaited_task(tl_cursor *cursor) {
    tl_take(cursor, 2 * sizeof(uint32_t));
    return tl_read_u32(cursor);
}

// A stream without runs may be there to lend its stacks to another.
static bool note_site(tl_request_reader *reader, const tl_event *event, const tl_await *await, bool blocks) {
    tl_task_sites *sites = blocks ? &reader->log->blocking_sites : &reader->log->await_sites;
    tl_task_site site = {await->task, blocks ? (uint32_t)event->thread_id : await->waiter, await->stack};
    return TL_PUSH(reader->arena, sites, site);
}

static bool on_wait_begin(void *context, const tl_event *event) {
    tl_request_reader *reader = context;
    tl_cursor cursor = tl_payload(event);
    uint32_t task = read_awaited_task(&cursor), behaviour = tl_read_u32(&cursor),
             waiter = tl_read_u32(&cursor);
    tl_noted_await noted = {tl_activity_path_of(event->activity),
                            {event->time, INT64_MAX, task, waiter, event->stack, false}};
    if (cursor.failed || !tl_activity_key(&noted.activity)) return true;
    bool blocks = behaviour == TL_TASK_WAIT_BLOCKS;
    if (!reader->has_awaits) reader->log->lacks_stacks = event->stack == TL_NONE;
    reader->has_awaits = true;
    if (!reader->has_runs && event->stack != TL_NONE && !note_site(reader, event, &noted.await, blocks))
        return false;
    if (blocks) return begin_blocking(reader, event, task);
    return TL_PUSH(reader->scratch, &reader->awaits, noted);
}

static bool on_wait_end(void *context, const tl_event *event) {
    tl_request_reader *reader = context;
    tl_cursor cursor = tl_payload(event);
    uint32_t task = read_awaited_task(&cursor);
    tl_request_thread *thread = thread_of(reader, event);
    if (!thread) return false;
    if (thread->task_wait != TL_NONE && thread->blocking_task == task) {
        reader->log->task_waits.items[thread->task_wait].end = event->time;
        thread->task_wait = TL_NONE;
        return true;
    }
    // Several methods may await one task, and they resume one after the other.
    uint32_t *end = tl_map_at(reader->scratch, &reader->end_by_task, task);
    if (!end) return false;
    if (*end != TL_NONE) {
        reader->task_ends.items[*end] =
            (tl_task_end){TL_MIN(reader->task_ends.items[*end].time, event->time), true};
        return true;
    }
    *end = (uint32_t)reader->task_ends.count;
    return TL_PUSH(reader->scratch, &reader->task_ends, (tl_task_end){event->time, false});
}

tl_event_handler tl_select_request_handler(void *context, const tl_event_type *type) {
    static const struct {
        const char *provider;
        uint32_t id;
        tl_event_handler handler;
    } handlers[] = {
        {TL_HOSTING_PROVIDER, TL_HOSTING_EVENT_REQUEST_START, on_request_start},
        {TL_HOSTING_PROVIDER, TL_HOSTING_EVENT_REQUEST_STOP, on_stop},
        {TL_HTTP_PROVIDER, TL_HTTP_EVENT_REQUEST_START, on_http_start},
        {TL_HTTP_PROVIDER, TL_HTTP_EVENT_REQUEST_STOP, on_stop},
        {TL_TASKS_PROVIDER, TL_TASKS_EVENT_SET_ACTIVITY, on_set_activity},
        {TL_TASKS_PROVIDER, TL_TASKS_EVENT_WAIT_BEGIN, on_wait_begin},
        {TL_TASKS_PROVIDER, TL_TASKS_EVENT_WAIT_END, on_wait_end},
    };
    (void)context;
    if (strcmp(type->provider_name, TL_NPGSQL_PROVIDER) == 0) return select_command_handler(type);
    for (size_t i = 0; i < TL_COUNT_OF(handlers); i++)
        if (type->id == handlers[i].id && strcmp(type->provider_name, handlers[i].provider) == 0)
            return handlers[i].handler;
    return strcmp(type->provider_name, TL_BRIDGE_PROVIDER) == 0 ? tl_select_bridge_handler(type) : NULL;
}
