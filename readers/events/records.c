#include "readers/events/records.h"

#include "base/text.h"
#include "readers/events/payload.h"
#include "readers/events/time_order.h"

typedef struct {
    tl_arena *arena;
    tl_arena scratch;
    const tl_record_consumer *consumer;
    const tl_capture *capture;
    TL_ARRAY(tl_event_layout) layouts; // By the event type's index.
    tl_time_order order;
    tl_event_record record;
    const char *file_name;
    bool has_warned;
} record_reader;

static const uint8_t *activity_of(const tl_event *event) {
    static const uint8_t none[TL_GUID_SIZE];
    return event->activity && memcmp(event->activity, none, sizeof none) != 0 ? event->activity : NULL;
}

static bool deliver(void *context, const tl_event *event) {
    record_reader *reader = context;
    const tl_event_type *type = event->type;
    const tl_event_layout *layout = &reader->layouts.items[type->index];
    tl_event_record *record = &reader->record;
    *record = (tl_event_record){reader->file_name,
                                type->provider_name,
                                layout->name,
                                type->id,
                                type->version,
                                event->time,
                                event->thread_id,
                                record->fields,
                                .activity = activity_of(event),
                                .raw_stack = event->stack};
    if (!reader->consumer->only_counts) {
        tl_bytes payload = {event->payload, event->size};
        tl_payload_result result = tl_decode_payload(&reader->scratch, layout, payload, &record->fields);
        if (result == TL_PAYLOAD_NO_MEMORY) return false;
        if (result == TL_PAYLOAD_MISFIT && !reader->has_warned) {
            TL_WARN(reader->arena->diag, payload_not_decoded, reader->capture->name, type->provider_name,
                    layout->name, TL_UNDECODED_FIELD);
            reader->has_warned = true;
        }
    }
    return reader->consumer->receive(reader->consumer->context, record);
}

static bool hold(void *context, const tl_event *event) {
    record_reader *reader = context;
    if (!reader->consumer->wants_event(reader->consumer->context, event)) return true;
    return reader->consumer->only_counts ? deliver(reader, event) : tl_hold_event(&reader->order, event);
}

static tl_event_handler select_type(void *context, const tl_event_type *type) {
    record_reader *reader = context;
    tl_event_layout layout;
    if (!tl_find_layout(reader->arena, type, reader->capture->pointer_size, &layout) ||
        !TL_PUSH(&reader->scratch, &reader->layouts, layout))
        return NULL;
    return reader->consumer->wants_type(reader->consumer->context, type->provider_name, layout.name) ? hold
                                                                                                     : NULL;
}

static bool release(void *context) {
    record_reader *reader = context;
    return tl_ok(reader->arena->diag) && tl_release_events(&reader->order);
}

bool tl_read_event_records(tl_arena *arena, tl_stream *stream, const tl_record_consumer *consumer,
                           tl_capture *capture) {
    record_reader reader = {.arena = arena,
                            .scratch = tl_arena_new(arena->diag),
                            .consumer = consumer,
                            .capture = capture,
                            .file_name = tl_base_name(stream->name)};
    reader.order = (tl_time_order){.arena = &reader.scratch, .deliver = deliver, .context = &reader};
    tl_nettrace_readers readers = {
        .every_runtime = true,
        .stacks = consumer->stacks,
        .consumers = {{.context = &reader, .select = select_type, .on_sequence_point = release}}};
    bool ok = tl_read_nettrace(arena, stream, &readers, capture) && release(&reader);
    tl_arena_free(&reader.scratch);
    return ok;
}
