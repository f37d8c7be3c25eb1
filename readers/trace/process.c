// Events that describe the recorded process and its runtime.
#include "dotnet/events.h"
#include "dotnet/versions.h"
#include "readers/trace/handlers.h"

#include <stdlib.h>

static bool on_process_info(void *context, const tl_event *event) {
    tl_trace_reader *reader = context;
    tl_cursor cursor = tl_payload(event);
    // Older runtimes give only the first of these, which leaves the others empty.
    const char **fields[] = {&reader->trace->command_line, &reader->trace->operating_system,
                             &reader->trace->architecture};
    for (size_t i = 0; i < TL_COUNT_OF(fields); i++)
        if (!(*fields[i] = tl_copy_utf16(reader->arena, tl_read_utf16z(&cursor)))) return false;
    return true;
}

static bool on_runtime_info(void *context, const tl_event *event) {
    tl_trace_reader *reader = context;
    tl_trace *trace = reader->trace;
    tl_cursor cursor = tl_payload(event);
    tl_runtime_info info;
    tl_read_u16(&cursor); // The instance.
    info.edition = tl_read_u16(&cursor);
    info.library_major = tl_read_u16(&cursor);
    info.library_minor = tl_read_u16(&cursor);
    info.library_patch = tl_read_u16(&cursor);
    tl_read_u16(&cursor); // The library's revision.
    info.engine_major = tl_read_u16(&cursor);
    info.engine_minor = tl_read_u16(&cursor);
    tl_take(&cursor, 2 * sizeof(uint16_t) + sizeof(uint32_t) + 1); // Build numbers, start-up flags and mode.
    tl_read_utf16z(&cursor);                                       // A command line, which .NET leaves empty.
    tl_take(&cursor, TL_GUID_SIZE);
    info.engine_path = tl_copy_utf16(&reader->scratch, tl_read_utf16z(&cursor));
    const char *version = info.engine_path ? tl_runtime_version(reader->arena, &info) : NULL;
    if (!version) return false;
    trace->runtime = version;
    trace->runtime_major = (uint32_t)strtoul(version, NULL, 10);
    return true;
}

static bool on_heap_nodes(void *context, const tl_event *event) {
    (void)event;
    ((tl_trace_reader *)context)->trace->has_heap_walk = true;
    return true;
}

tl_event_handler tl_select_process_handler(const tl_event_type *type) {
    if (type->provider == TL_PROVIDER_EVENTPIPE && type->id == TL_EVENTPIPE_EVENT_PROCESS_INFO)
        return on_process_info;
    if (type->provider == TL_PROVIDER_RUNTIME && type->id == TL_EVENT_BULK_NODES) return on_heap_nodes;
    bool from_runtime = type->provider == TL_PROVIDER_RUNTIME || type->provider == TL_PROVIDER_RUNDOWN;
    return from_runtime && type->id == TL_EVENT_RUNTIME_INFO ? on_runtime_info : NULL;
}
