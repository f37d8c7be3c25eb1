#include "readers/trace/throws.h"

#include "base/text.h"
#include "dotnet/events.h"

static uint32_t read_text(tl_throw_log *log, tl_cursor *cursor) {
    tl_bytes text = tl_read_utf16z(cursor);
    return tl_intern(log->arena, &log->texts, text.data, text.size);
}

static bool on_throw(void *context, const tl_event *event) {
    tl_throw_log *log = context;
    tl_cursor cursor = tl_payload(event);
    tl_throw thrown = {event->time, event->thread_id, event->stack,
                       .previous = tl_map_get(&log->last_by_thread, event->thread_id)};
    thrown.type = read_text(log, &cursor);
    thrown.message = read_text(log, &cursor);
    return tl_ok(log->arena->diag) &&
           tl_map_put(log->arena, &log->last_by_thread, event->thread_id, (uint32_t)log->throws.count) &&
           TL_PUSH(log->arena, &log->throws, thrown);
}

// A filter or a finally block may throw and catch exceptions of its own meanwhile.
static bool on_catch(void *context, const tl_event *event) {
    const int deepest_nesting = 64;
    tl_throw_log *log = context;
    uint32_t open = tl_map_get(&log->last_by_thread, event->thread_id);
    for (int i = 0; open != TL_NONE && log->throws.items[open].is_caught && i < deepest_nesting; i++)
        open = log->throws.items[open].previous;
    if (open != TL_NONE) log->throws.items[open].is_caught = true;
    return true;
}

static tl_event_handler select_handler(void *context, const tl_event_type *type) {
    (void)context;
    if (type->provider != TL_PROVIDER_RUNTIME) return NULL;
    return type->id == TL_EVENT_EXCEPTION_THROWN ? on_throw
           : type->id == TL_EVENT_CATCH_START    ? on_catch
                                                 : NULL;
}

tl_event_consumer tl_throw_consumer(tl_throw_log *log) {
    return (tl_event_consumer){.context = log, .select = select_handler};
}

const char *tl_throw_text(tl_arena *arena, const tl_throw_log *log, uint32_t text) {
    const tl_interned *utf16 = &log->texts.entries.items[text];
    return tl_copy_utf16(arena, (tl_bytes){(const uint8_t *)utf16->bytes, utf16->size});
}
