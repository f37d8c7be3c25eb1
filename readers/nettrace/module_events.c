#include "readers/nettrace/module_events.h"

#include "base/text.h"
#include "dotnet/events.h"

bool tl_is_module_event(const tl_event_type *type) {
    if (type->provider == TL_PROVIDER_RUNTIME)
        return type->id == TL_EVENT_MODULE_LOAD || type->id == TL_EVENT_MODULE_UNLOAD;
    return type->provider == TL_PROVIDER_RUNDOWN &&
           (type->id == TL_RUNDOWN_EVENT_MODULE_START || type->id == TL_RUNDOWN_EVENT_MODULE_END);
}

bool tl_read_module_event(tl_arena *arena, const tl_event *event, tl_module_array *modules) {
    tl_cursor cursor = tl_payload(event);
    tl_module module = {.id = tl_read_u64(&cursor), .time = event->time};
    module.is_load = event->type->provider == TL_PROVIDER_RUNTIME && event->type->id == TL_EVENT_MODULE_LOAD;
    tl_take(&cursor, sizeof(uint64_t) + 2 * sizeof(uint32_t)); // The assembly, flags and a reserved field.
    tl_bytes path = tl_read_utf16z(&cursor);
    if (cursor.failed) return true;
    module.is_native_program = tl_read_utf16z(&cursor).size && !path.size; // It has only a native image.
    tl_read_u16(&cursor); // The runtime instance. Before version 2 the rest is not there, and stays empty.
    const uint8_t *guid = tl_take(&cursor, sizeof module.pdb_guid);
    if (guid) memcpy(module.pdb_guid, guid, sizeof module.pdb_guid);
    module.pdb_age = tl_read_u32(&cursor);
    tl_bytes pdb_path = tl_read_utf16z(&cursor);
    return (module.path = tl_copy_utf16(arena, path)) && (module.name = tl_module_name(arena, module.path)) &&
           (module.pdb_path = tl_copy_utf16(arena, pdb_path)) && TL_PUSH(arena, modules, module);
}
