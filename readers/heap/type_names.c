#include "readers/heap/type_names.h"

#include "base/text.h"
#include "readers/nettrace/module_events.h"

#include <inttypes.h>

enum {
    BULK_TYPE = 15,
    TYPE_IS_ARRAY = 8,
    TYPE_DEF_TABLE = 2
};

static const char *shared_name(tl_type_names *names, tl_bytes utf16) {
    tl_arena scratch = tl_arena_new(names->arena->diag);
    tl_text text = {0};
    uint32_t id = tl_text_add_utf16(&scratch, &text, utf16)
                      ? tl_intern_string(names->shared->arena, &names->shared->strings, tl_text_string(&text))
                      : TL_NONE;
    tl_arena_free(&scratch);
    return id == TL_NONE ? NULL : tl_interned_string(&names->shared->strings, id);
}

static bool read_type(tl_type_names *names, tl_cursor *cursor) {
    uint64_t id = tl_read_u64(cursor);
    tl_type_description type = {.module_id = tl_read_u64(cursor),
                                .first_argument = (uint32_t)names->arguments.count};
    uint32_t token = tl_read_u32(cursor);
    type.is_array = tl_read_u32(cursor) & TYPE_IS_ARRAY;
    tl_read_u8(cursor); // The element kind.
    tl_bytes name = tl_read_utf16z(cursor);
    type.argument_count = tl_read_u32(cursor);
    tl_cursor arguments = tl_take_cursor(cursor, (uint64_t)type.argument_count * sizeof(uint64_t));
    if (cursor->failed || !name.size || tl_map_get(&names->types_by_id, id) != TL_NONE) return true;
    if (!type.is_array && token >> 24 == TYPE_DEF_TABLE && token << 8) type.token = token;
    while (tl_left(&arguments))
        if (!TL_PUSH(names->arena, &names->arguments, tl_read_u64(&arguments))) return false;
    return (type.name = shared_name(names, name)) &&
           tl_map_put(names->arena, &names->types_by_id, id, (uint32_t)names->types.count) &&
           TL_PUSH(names->arena, &names->types, type);
}

static bool on_types(void *context, const tl_event *event) {
    tl_cursor cursor = tl_payload(event);
    uint32_t count = tl_read_u32(&cursor);
    tl_read_u16(&cursor); // The runtime instance.
    for (; count && !cursor.failed; count--)
        if (!read_type(context, &cursor)) return false;
    return true;
}

static bool on_module(void *context, const tl_event *event) {
    tl_type_names *names = context;
    return tl_read_module_event(names->arena, event, &names->modules);
}

static tl_event_handler select_handler(void *context, const tl_event_type *type) {
    (void)context;
    if (tl_is_module_event(type)) return on_module;
    return type->provider == TL_PROVIDER_RUNTIME && type->id == BULK_TYPE ? on_types : NULL;
}

static void on_start(void *context, const tl_capture *capture) {
    ((tl_type_names *)context)->reading = capture;
}

static bool on_end(void *context) {
    tl_type_names *names = context;
    names->capture = *names->reading;
    return true;
}

tl_event_consumer tl_type_names_consumer(tl_type_names *names) {
    return (tl_event_consumer){
        .context = names, .select = select_handler, .on_start = on_start, .on_end = on_end};
}

typedef struct {
    const tl_type_names *names;
    bool is_later;
    uint64_t distance;
    size_t order;
} name_source;

typedef struct {
    tl_heap *heap;
    tl_arena scratch;
    TL_ARRAY(name_source) sources;
    tl_map types_by_id, modules_by_id;
} describer;

// An id may be used again after an unload, so the nearest earlier capture is the likeliest to be right.
static int compare_sources(const void *a, const void *b) {
    const name_source *x = a, *y = b;
    if (x->is_later != y->is_later) return TL_COMPARE(x->is_later, y->is_later);
    return x->distance != y->distance ? TL_COMPARE(x->distance, y->distance) : TL_COMPARE(x->order, y->order);
}

static bool gather_sources(describer *work, const tl_type_names *own, const tl_type_names_array *all) {
    if (!TL_PUSH(&work->scratch, &work->sources, (name_source){.names = own})) return false;
    for (size_t i = 0; i < all->count; i++) {
        const tl_type_names *other = all->items[i];
        if (other == own || !tl_same_process(&other->capture, &own->capture)) continue;
        bool is_later = other->capture.start_clock_ns > own->capture.start_clock_ns;
        uint64_t ahead = (uint64_t)other->capture.start_clock_ns - (uint64_t)own->capture.start_clock_ns;
        name_source source = {other, is_later, is_later ? ahead : 0 - ahead, i + 1};
        if (!TL_PUSH(&work->scratch, &work->sources, source)) return false;
    }
    TL_SORT(&work->sources, compare_sources);
    TL_EACH(const name_source, source, &work->sources) {
        TL_EACH(const tl_module, module, &source->names->modules) {
            uint32_t *number = tl_map_at(&work->scratch, &work->modules_by_id, module->id);
            if (!number) return false;
            if (*number != TL_NONE) continue;
            *number = (uint32_t)work->heap->modules.count;
            if (!TL_PUSH(work->heap->arena, &work->heap->modules, *module)) return false;
        }
    }
    return true;
}

static bool add_argument(describer *work, uint64_t id) {
    tl_heap *heap = work->heap;
    uint32_t *number = tl_map_at(&work->scratch, &work->types_by_id, id);
    if (!number) return false;
    if (*number == TL_NONE) {
        *number = (uint32_t)heap->reported.count;
        if (!TL_PUSH(heap->arena, &heap->reported, (tl_reported_type){.id = id})) return false;
    }
    return TL_PUSH(heap->arena, &heap->arguments, *number);
}

// The type's arguments join the end of the list, to be described in their turn.
static bool describe_type(describer *work, size_t number) {
    tl_heap *heap = work->heap;
    tl_reported_type *type = &heap->reported.items[number];
    type->multiplier = 1;
    type->module = TL_NONE;
    TL_EACH(const name_source, source, &work->sources) {
        uint32_t found = tl_map_get(&source->names->types_by_id, type->id);
        if (found == TL_NONE) continue;
        const tl_type_description *description = &source->names->types.items[found];
        type->name = description->name;
        type->module_id = description->module_id;
        type->module = tl_map_get(&work->modules_by_id, description->module_id);
        type->token = description->token;
        type->is_array = description->is_array;
        type->first_argument = (uint32_t)heap->arguments.count;
        type->argument_count = description->argument_count;
        for (uint32_t i = 0; i < description->argument_count; i++)
            if (!add_argument(work, source->names->arguments.items[description->first_argument + i]))
                return false;
        return true;
    }
    type->is_unnamed = true;
    if (type->has_instances) TL_WARN(heap->arena->diag, unnamed_types, heap->snapshot.name);
    return (type->name = tl_format(heap->arena, "Type(0x%" PRIx64 ")", type->id)) != NULL;
}

bool tl_names_every_type(const tl_type_names *own, const tl_heap *heap) {
    TL_EACH(const tl_reported_type, type, &heap->reported) {
        if (tl_map_get(&own->types_by_id, type->id) == TL_NONE) return false;
    }
    TL_EACH(const uint64_t, id, &own->arguments) {
        if (tl_map_get(&own->types_by_id, *id) == TL_NONE) return false;
    }
    return own->modules.count && tl_capture_is_complete(&own->capture);
}

bool tl_describe_heap_types(tl_heap *heap, const tl_type_names *own, const tl_type_names_array *all) {
    describer work = {.heap = heap, .scratch = tl_arena_new(heap->arena->diag)};
    bool ok = gather_sources(&work, own, all);
    for (uint32_t i = 0; ok && i < heap->reported.count; i++)
        ok = tl_map_put(&work.scratch, &work.types_by_id, heap->reported.items[i].id, i);
    for (size_t i = 0; ok && i < heap->reported.count; i++) ok = describe_type(&work, i);
    tl_arena_free(&work.scratch);
    return ok;
}
