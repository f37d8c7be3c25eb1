// Events that say where code is: methods, their IL maps, and modules. Later versions only add fields at the
// end.
#include "dotnet/events.h"
#include "readers/nettrace/module_events.h"
#include "readers/trace/handlers.h"

static tl_code_change change_of(const tl_event_type *type) {
    if (type->provider == TL_PROVIDER_RUNDOWN) return TL_CODE_LISTED;
    return type->id == TL_EVENT_METHOD_LOAD || type->id == TL_EVENT_METHOD_LOAD_VERBOSE ? TL_CODE_LOADED
                                                                                        : TL_CODE_UNLOADED;
}

// Keeps the reader's text. A method that is compiled during the trace is named again for each tier and in the
// rundown, while the others are named once. NULL when there is no memory.
static const char *keep_name(tl_trace_reader *reader, tl_code_change change) {
    const tl_text *text = &reader->text;
    tl_intern_table *names = &reader->loaded_names;
    uint32_t known = change == TL_CODE_LOADED ? tl_intern(reader->arena, names, text->items, text->count)
                                              : tl_intern_find(names, text->items, text->count);
    return known == TL_NONE ? tl_copy(reader->arena, text->items, text->count)
                            : tl_interned_string(names, known);
}

static bool name_code(tl_trace_reader *reader, tl_code_range *range, tl_bytes type, tl_bytes method,
                      tl_bytes signature) {
    tl_arena *scratch = &reader->scratch;
    tl_text *text = &reader->text;
    text->count = 0;
    if (!tl_text_add_utf16(scratch, text, type)) return false;
    range->type_length = (uint32_t)text->count;
    if (!tl_text_add(scratch, text, ".", type.size ? 1 : 0) || !tl_text_add_utf16(scratch, text, method) ||
        !tl_text_add(scratch, text, "", 1))
        return false;
    size_t name_size = text->count;
    if (!tl_text_add_utf16(scratch, text, signature) || !(range->name = keep_name(reader, range->change)))
        return false;
    range->signature = range->name + name_size;
    return true;
}

static bool on_method(void *context, const tl_event *event) {
    tl_trace_reader *reader = context;
    tl_cursor cursor = tl_payload(event);
    tl_code_range range = {.change = change_of(event->type), .time = event->time};
    range.method_id = tl_read_u64(&cursor);
    range.module_id = tl_read_u64(&cursor);
    range.start = tl_read_u64(&cursor);
    range.size = tl_read_u32(&cursor);
    range.token = tl_read_u32(&cursor);
    range.flags = tl_read_u32(&cursor);
    if (event->type->id >= TL_EVENT_METHOD_LOAD_VERBOSE) {
        tl_bytes type = tl_read_utf16z(&cursor);
        tl_bytes method = tl_read_utf16z(&cursor);
        tl_bytes signature = tl_read_utf16z(&cursor);
        if (!cursor.failed && !name_code(reader, &range, type, method, signature)) return false;
    }
    if (cursor.failed || !range.size || range.start > UINT64_MAX - range.size) return true;
    tl_read_u16(&cursor);                  // The runtime instance.
    range.rejit_id = tl_read_u64(&cursor); // Before version 2 it is not there, and reads as 0.
    return tl_end_compilation(reader, event->thread_id, &range) &&
           TL_PUSH(reader->arena, &reader->trace->code, range);
}

// It gives no size, so the range has one byte: see library/precompiled_code.h. The method's details come just
// before. An instantiation's token may be of another module than the one that they name.
static bool on_precompiled_entry(void *context, const tl_event *event) {
    tl_trace_reader *reader = context;
    const tl_inlining *inlining = &reader->trace->inlining;
    if (!reader->trace->capture.is_segmented) return true;
    tl_cursor cursor = tl_payload(event);
    tl_code_range range = {
        .size = 1, .change = TL_CODE_LISTED, .time = event->time, .method_id = tl_read_u64(&cursor)};
    tl_bytes type = tl_read_utf16z(&cursor);
    tl_bytes method = tl_read_utf16z(&cursor);
    tl_bytes signature = tl_read_utf16z(&cursor);
    range.start = tl_read_u64(&cursor);
    uint32_t details = tl_map_get(&inlining->method_by_id, range.method_id);
    if (cursor.failed || !range.start || range.start == UINT64_MAX || details == TL_NONE) return true;
    if (!name_code(reader, &range, type, method, signature)) return false;
    const tl_runtime_method *described = &inlining->methods.items[details];
    range.module_id = described->module_id;
    if (!described->argument_count && !strchr(range.name, '[')) range.token = described->token;
    return TL_PUSH(reader->arena, &reader->trace->code, range);
}

static bool on_il_map(void *context, const tl_event *event) {
    tl_trace_reader *reader = context;
    tl_cursor cursor = tl_payload(event);
    tl_il_map map = {.time = event->time};
    map.method_id = tl_read_u64(&cursor);
    map.rejit_id = tl_read_u64(&cursor);
    bool is_cold_part = tl_read_u8(&cursor) != 0;
    map.count = tl_read_u16(&cursor);
    size_t size = 2 * sizeof(uint32_t) * map.count;
    const uint8_t *entries = tl_take(&cursor, size);
    if (cursor.failed || is_cold_part) return true;
    uint32_t *copy = tl_alloc(reader->arena, size, 1);
    if (!copy) return false;
    memcpy(copy, entries, size);
    map.il_offsets = (const int32_t *)copy;
    map.native_offsets = copy + map.count;
    return TL_PUSH(reader->arena, &reader->trace->il_maps, map);
}

static bool on_inlining(void *context, const tl_event *event) {
    return tl_read_inlining_event(&((tl_trace_reader *)context)->inlining, event);
}

static bool on_module(void *context, const tl_event *event) {
    tl_trace_reader *reader = context;
    return tl_read_module_event(reader->arena, event, &reader->trace->modules);
}

static bool on_rundown_complete(void *context, const tl_event *event) {
    (void)event;
    ((tl_trace_reader *)context)->trace->has_whole_rundown = true;
    return true;
}

tl_event_handler tl_select_code_handler(const tl_event_type *type, unsigned details) {
    if (tl_is_inlining_event(type)) return details & TL_READ_NO_CODE ? NULL : on_inlining;
    bool rundown = type->provider == TL_PROVIDER_RUNDOWN;
    if (!rundown && type->provider != TL_PROVIDER_RUNTIME) return NULL;
    if (rundown && type->id == TL_RUNDOWN_EVENT_COMPLETE) return on_rundown_complete;
    if (tl_is_module_event(type)) return on_module;
    if (details & TL_READ_NO_CODE) return NULL;
    if (type->id >= TL_EVENT_METHOD_LOAD && type->id <= TL_EVENT_METHOD_UNLOAD_VERBOSE) return on_method;
    if (!rundown && type->id == TL_EVENT_PRECOMPILED_ENTRY) return on_precompiled_entry;
    if (rundown ? type->id == TL_RUNDOWN_EVENT_IL_MAP_START || type->id == TL_RUNDOWN_EVENT_IL_MAP_END
                : type->id == TL_EVENT_IL_MAP)
        return on_il_map;
    return NULL;
}
