// Events that describe the recorded process and its runtime.
#include "readers/trace/handlers.h"

#include <stdlib.h>

enum {
    PROCESS_INFO = 1,
    RUNTIME_INFO = 187,
    HEAP_NODES = 18,
    DESKTOP_VERSION = 4
};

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

// The shared runtime lives in a folder named after its version.
static const char *version_in_path(tl_arena *arena, const char *path) {
    static const char folder[] = "Microsoft.NETCore.App";
    const char *found = strstr(path, folder);
    if (!found || !found[strlen(folder)]) return "";
    found += strlen(folder) + 1;
    return *found >= '1' && *found <= '9' ? tl_copy(arena, found, strcspn(found, "/\\")) : "";
}

static bool on_runtime_info(void *context, const tl_event *event) {
    tl_trace_reader *reader = context;
    tl_trace *trace = reader->trace;
    tl_cursor cursor = tl_payload(event);
    tl_take(&cursor, 6 * sizeof(uint16_t)); // The instance, the edition and the class library's version.
    unsigned major = tl_read_u16(&cursor), minor = tl_read_u16(&cursor);
    tl_take(&cursor, 2 * sizeof(uint16_t) + sizeof(uint32_t) + 1); // Build numbers, start-up flags and mode.
    tl_read_utf16z(&cursor);                                       // A command line, which .NET leaves empty.
    tl_take(&cursor, TL_GUID_SIZE);
    const char *path = tl_copy_utf16(&reader->scratch, tl_read_utf16z(&cursor));
    const char *version = path ? version_in_path(reader->arena, path) : NULL;
    // .NET Core 3 still reports the version of the .NET Framework's runtime.
    if (version && !*version && major)
        version = major == DESKTOP_VERSION ? "3" : tl_format(reader->arena, "%u.%u", major, minor);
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
    if (type->provider == TL_PROVIDER_EVENTPIPE && type->id == PROCESS_INFO) return on_process_info;
    if (type->provider == TL_PROVIDER_RUNTIME && type->id == HEAP_NODES) return on_heap_nodes;
    bool from_runtime = type->provider == TL_PROVIDER_RUNTIME || type->provider == TL_PROVIDER_RUNDOWN;
    return from_runtime && type->id == RUNTIME_INFO ? on_runtime_info : NULL;
}
