#include "readers/heap/type_names.h"

#include "base/text.h"
#include "dotnet/events.h"
#include "dotnet/native_aot.h"
#include "readers/nettrace/module_events.h"

#include <inttypes.h>

enum {
    BULK_TYPE = 15,
    TYPE_IS_ARRAY = 8,
    TYPE_DEF_TABLE = 2
};

// As the runtime wrote it, which is also how it is stored.
typedef struct {
    uint64_t id, module_id;
    uint32_t token, flags;
    tl_bytes name;
    tl_cursor arguments;
} type_description;

static type_description read_description(tl_cursor *cursor) {
    type_description type;
    type.id = tl_read_u64(cursor);
    type.module_id = tl_read_u64(cursor);
    type.token = tl_read_u32(cursor);
    type.flags = tl_read_u32(cursor);
    tl_read_u8(cursor); // The element kind.
    type.name = tl_read_utf16z(cursor);
    type.arguments = tl_take_cursor(cursor, (uint64_t)tl_read_u32(cursor) * sizeof(uint64_t));
    return type;
}

static tl_cursor stored_description(const tl_type_names *names, uint32_t number) {
    const tl_interned *stored = &names->shared->descriptions.entries.items[number];
    return tl_cursor_of(stored->bytes, stored->size);
}

static bool read_type(tl_type_names *names, tl_cursor *cursor) {
    const uint8_t *start = cursor->at;
    type_description type = read_description(cursor);
    if (cursor->failed || !type.name.size) return true;
    uint32_t *number = tl_map_at(names->arena, &names->types_by_id, type.id);
    if (number && *number == TL_NONE)
        *number = tl_intern(names->shared->arena, &names->shared->descriptions, start,
                            (size_t)(cursor->at - start));
    return number && *number != TL_NONE;
}

static int compare_slots(const void *a, const void *b) {
    return TL_COMPARE(((const tl_map_slot *)a)->key, ((const tl_map_slot *)b)->key);
}

// A sorted list takes a tenth of the map's memory, and a recording keeps one for every snapshot.
static bool list_types(tl_type_names *names) {
    tl_map *map = &names->types_by_id;
    size_t count = 0;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].used) map->slots[count++] = map->slots[i];
    tl_sort(map->slots, count, sizeof *map->slots, compare_slots);
    bool ok = TL_RESERVE(names->arena, &names->types, count);
    for (size_t i = 0; ok && i < count; i++) names->types.items[names->types.count++] = map->slots[i].value;
    tl_map_release(names->arena, map);
    return ok;
}

// The number of the type's description; TL_NONE if the capture has none.
static uint32_t find_description(const tl_type_names *names, uint64_t id) {
    for (size_t low = 0, high = names->types.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        uint64_t found = tl_load_u64(stored_description(names, names->types.items[middle]).at);
        if (found == id) return names->types.items[middle];
        if (found < id)
            low = middle + 1;
        else
            high = middle;
    }
    return TL_NONE;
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

static bool on_process(void *context, const tl_event *event) {
    tl_type_names *names = context;
    tl_cursor cursor = tl_payload(event);
    return (names->command_line = tl_copy_utf16(names->arena, tl_read_utf16z(&cursor))) != NULL;
}

static tl_event_handler select_handler(void *context, const tl_event_type *type) {
    (void)context;
    if (tl_is_module_event(type)) return on_module;
    if (type->provider == TL_PROVIDER_EVENTPIPE && type->id == TL_EVENTPIPE_EVENT_PROCESS_INFO)
        return on_process;
    return type->provider == TL_PROVIDER_RUNTIME && type->id == BULK_TYPE ? on_types : NULL;
}

static void on_start(void *context, const tl_capture *capture) {
    ((tl_type_names *)context)->reading = capture;
}

static bool on_end(void *context) {
    tl_type_names *names = context;
    names->capture = *names->reading;
    // NativeAOT writes its own path with stray characters after it.
    TL_EACH(tl_module, module, &names->modules) {
        if (module->is_native_program && names->command_line &&
            !(module->path = tl_program_path(names->arena, names->command_line)))
            return false;
    }
    return !tl_ok(names->arena->diag) || list_types(names);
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
static bool apply_description(describer *work, size_t number, tl_cursor stored) {
    tl_heap *heap = work->heap;
    tl_reported_type *type = &heap->reported.items[number];
    type_description description = read_description(&stored);
    type->module_id = description.module_id;
    type->module = tl_map_get(&work->modules_by_id, description.module_id);
    type->is_array = description.flags & TYPE_IS_ARRAY;
    bool has_definition = description.token >> 24 == TYPE_DEF_TABLE && description.token << 8;
    type->token = !type->is_array && has_definition ? description.token : 0;
    type->first_argument = (uint32_t)heap->arguments.count;
    type->argument_count = (uint32_t)(tl_left(&description.arguments) / sizeof(uint64_t));
    if (!(type->name = tl_copy_utf16(heap->arena, description.name))) return false;
    while (tl_left(&description.arguments))
        if (!add_argument(work, tl_read_u64(&description.arguments))) return false;
    return true;
}

static bool describe_type(describer *work, size_t number) {
    tl_heap *heap = work->heap;
    tl_reported_type *type = &heap->reported.items[number];
    type->multiplier = 1;
    type->module = TL_NONE;
    TL_EACH(const name_source, source, &work->sources) {
        uint32_t found = find_description(source->names, type->id);
        if (found != TL_NONE)
            return apply_description(work, number, stored_description(source->names, found));
    }
    type->is_unnamed = true;
    if (type->has_instances && !tl_is_native_aot(&heap->modules))
        TL_WARN(heap->arena->diag, unnamed_types, heap->snapshot.name);
    return (type->name = tl_format(heap->arena, "Type(0x%" PRIx64 ")", type->id)) != NULL;
}

bool tl_names_every_type(const tl_type_names *own, const tl_heap *heap) {
    TL_EACH(const tl_reported_type, type, &heap->reported) {
        if (find_description(own, type->id) == TL_NONE) return false;
    }
    TL_EACH(const uint32_t, number, &own->types) {
        tl_cursor stored = stored_description(own, *number);
        for (tl_cursor arguments = read_description(&stored).arguments; tl_left(&arguments);)
            if (find_description(own, tl_read_u64(&arguments)) == TL_NONE) return false;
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
