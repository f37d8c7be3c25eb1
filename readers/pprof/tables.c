#include "readers/pprof/tables.h"

#include "dotnet/display_names.h"
#include "dotnet/jobs.h"
#include "dotnet/ownership.h"

// clang-format off
enum { PROFILE_SAMPLE_TYPE = 1, PROFILE_SAMPLE, PROFILE_MAPPING, PROFILE_LOCATION, PROFILE_FUNCTION, PROFILE_STRING };
enum { ID = 1 };
enum { MAPPING_FILE = 5 };
enum { LOCATION_MAPPING = 2, LOCATION_LINE = 4 };
enum { LOCATION_APPROXIMATE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { LINE_APPROXIMATE, LINE_MODULE };
enum { FUNCTION_NAME = 2, FUNCTION_FILE = 4, FUNCTION_LINE };
enum { FUNCTION_PLAIN_NAME, FUNCTION_SIGNATURE, FUNCTION_TYPE_LENGTH, FUNCTION_IN_LIBRARY, FUNCTION_CATEGORY };
// clang-format on

enum {
    FREE_WORK = 128 << 20,
    WORK_PER_BYTE = 200
};

bool tl_pprof_spend(tl_pprof_file *file, size_t work) {
    file->spare_work -= (int64_t)work;
    return file->spare_work >= 0 ||
           tl_fail(
               file->scratch->diag, TL_ERROR_LIMIT_EXCEEDED,
               "%s repeats huge names or stacks, to over %d times its size. Open it with `go tool pprof`.",
               file->name, WORK_PER_BYTE);
}

bool tl_pprof_damaged(tl_pprof_file *file, const char *what) {
    return tl_fail(file->scratch->diag, TL_ERROR_DAMAGED_INPUT,
                   "%s is a damaged or cut-off pprof file: %s. Convert the recording again.", file->name,
                   what);
}

tl_pprof_integers tl_pprof_integers_of(tl_pprof_file *file, tl_cursor message) {
    tl_pprof_integers found = {0};
    if (!tl_pprof_spend(file, tl_left(&message))) return found;
    for (tl_wire_field field; tl_next_field(&message, &field);) {
        if (field.number < TL_PPROF_STANDARD_FIELDS)
            found.at[field.number] = field.value;
        else if (field.number - TL_PPROF_OWN < TL_PPROF_OWN_FIELDS)
            found.own[field.number - TL_PPROF_OWN] = field.value;
    }
    if (message.failed) tl_pprof_damaged(file, "a message ends early");
    return found;
}

const char *tl_pprof_string(tl_pprof_file *file, uint64_t index) {
    if (!tl_ok(file->scratch->diag)) return "";
    if (index < file->strings.count)
        return tl_pprof_spend(file, strlen(file->strings.items[index])) ? file->strings.items[index] : "";
    tl_pprof_damaged(file, "a name is missing");
    return "";
}

static tl_message_array *table_of(tl_pprof_file *file, uint64_t field) {
    switch (field) {
    case PROFILE_SAMPLE_TYPE: return &file->sample_types;
    case PROFILE_SAMPLE: return &file->samples;
    case PROFILE_MAPPING: return &file->mappings;
    case PROFILE_LOCATION: return &file->locations;
    case PROFILE_FUNCTION: return &file->functions;
    case TL_PPROF_OWN: return &file->recordings;
    default: return NULL;
    }
}

static bool split(tl_pprof_file *file, tl_cursor whole) {
    file->summary = tl_pprof_integers_of(file, whole);
    for (tl_wire_field field; tl_ok(file->scratch->diag) && tl_next_field(&whole, &field);) {
        tl_message_array *table = table_of(file, field.number);
        if (table)
            (void)TL_PUSH(file->scratch, table, field.bytes);
        else if (field.number == PROFILE_STRING)
            (void)TL_PUSH(file->scratch, &file->strings,
                          tl_copy(file->scratch, field.bytes.at, tl_left(&field.bytes)));
    }
    return tl_ok(file->scratch->diag);
}

static bool index_by_id(tl_pprof_file *file, const tl_message_array *table, tl_map *ids) {
    for (uint32_t i = 0; i < table->count; i++)
        if (!tl_map_put(file->scratch, ids, tl_pprof_integers_of(file, table->items[i]).at[ID], i))
            return false;
    return tl_ok(file->scratch->diag);
}

static tl_pprof_integers entry_of(tl_pprof_file *file, const tl_message_array *table, const tl_map *ids,
                                  uint64_t id) {
    uint32_t index = tl_map_get(ids, id);
    if (index != TL_NONE) return tl_pprof_integers_of(file, table->items[index]);
    if (id) tl_pprof_damaged(file, "a function or module is missing");
    return (tl_pprof_integers){0};
}

static uint32_t line_number(uint64_t value) {
    return value < TL_NONE ? (uint32_t)value : 0;
}

// Files of earlier releases and of other tools do not state it.
static tl_category category_of(const tl_function *function, const char *stated) {
    for (tl_category category = TL_CATEGORY_OWN; category < TL_CATEGORY_COUNT; category++)
        if (strcmp(stated, tl_category_name(category)) == 0) return category;
    if (!function->type_length && function->module && *function->module)
        return tl_is_runtime_library(function->module) ? TL_CATEGORY_RUNTIME : TL_CATEGORY_NATIVE;
    if (!function->type_length) return TL_CATEGORY_NONE;
    if (function->file && !function->in_library) return TL_CATEGORY_OWN;
    tl_category owner = tl_owner_of_type(function->name, function->module ? function->module : "");
    return owner == TL_CATEGORY_OWN && function->in_library ? TL_CATEGORY_PACKAGE : owner;
}

static uint32_t add_frame(tl_pprof_file *file, const tl_pprof_integers *stored, const char *module,
                          tl_frame frame) {
    uint64_t plain_name = stored->own[FUNCTION_PLAIN_NAME];
    const char *path = tl_pprof_string(file, stored->at[FUNCTION_FILE]);
    tl_function function = {.name =
                                tl_pprof_string(file, plain_name ? plain_name : stored->at[FUNCTION_NAME]),
                            .module = module,
                            .signature = tl_pprof_string(file, stored->own[FUNCTION_SIGNATURE]),
                            .file = *path ? path : NULL,
                            .line = line_number(stored->at[FUNCTION_LINE]),
                            .in_library = stored->own[FUNCTION_IN_LIBRARY]};
    if (!*function.name) function.name = TL_UNKNOWN_FRAME;
    function.type_length = (uint32_t)TL_MIN(stored->own[FUNCTION_TYPE_LENGTH], strlen(function.name));
    function.category = category_of(&function, tl_pprof_string(file, stored->own[FUNCTION_CATEGORY]));
    if (!tl_set_display_name(file->scratch, &function)) return TL_NONE;
    frame.function = tl_profile_add_function(file->profile, function);
    frame.file = frame.line ? function.file : NULL;
    return tl_profile_add_frame(file->profile, frame);
}

static bool has_another_line(tl_cursor location) {
    for (tl_wire_field field; tl_next_field(&location, &field);)
        if (field.number == LOCATION_LINE) return true;
    return false;
}

static bool add_location(tl_pprof_file *file, tl_cursor message, const tl_map *mappings,
                         const tl_map *functions) {
    tl_pprof_integers location = tl_pprof_integers_of(file, message);
    const char *module = tl_pprof_string(
        file, entry_of(file, &file->mappings, mappings, location.at[LOCATION_MAPPING]).at[MAPPING_FILE]);
    for (tl_wire_field field; tl_next_field(&message, &field);) {
        if (field.number != LOCATION_LINE) continue;
        tl_pprof_integers line = tl_pprof_integers_of(file, field.bytes);
        tl_pprof_integers function = entry_of(file, &file->functions, functions, line.at[LINE_FUNCTION]);
        bool inlined = has_another_line(message);
        const char *own_module =
            inlined && line.own[LINE_MODULE] ? tl_pprof_string(file, line.own[LINE_MODULE]) : module;
        if (inlined && *tl_pprof_string(file, function.at[FUNCTION_NAME]) == '[') own_module = ""; // A mark.
        tl_frame frame = {.line = line_number(line.at[LINE_NUMBER]),
                          .approximate =
                              inlined ? line.own[LINE_APPROXIMATE] : location.own[LOCATION_APPROXIMATE],
                          .inlined = inlined};
        if (!tl_pprof_spend(file, strlen(module)) ||
            !TL_PUSH(file->scratch, &file->frames, add_frame(file, &function, own_module, frame)))
            return false;
    }
    if (file->frames.count == TL_LAST(&file->frame_starts) &&
        !TL_PUSH(file->scratch, &file->frames,
                 add_frame(file, &(tl_pprof_integers){0}, module, (tl_frame){0})))
        return false;
    return TL_PUSH(file->scratch, &file->frame_starts, (uint32_t)file->frames.count) &&
           tl_ok(file->scratch->diag);
}

bool tl_read_pprof_tables(tl_pprof_file *file, tl_bytes bytes) {
    tl_map mappings = {0}, functions = {0};
    file->spare_work = FREE_WORK + WORK_PER_BYTE * (int64_t)bytes.size;
    if (!split(file, tl_cursor_of(bytes.data, bytes.size)) ||
        !index_by_id(file, &file->mappings, &mappings) || !index_by_id(file, &file->functions, &functions) ||
        !index_by_id(file, &file->locations, &file->location_ids) ||
        !TL_PUSH(file->scratch, &file->frame_starts, 0))
        return false;
    TL_EACH(const tl_cursor, location, &file->locations) {
        if (!add_location(file, *location, &mappings, &functions)) return false;
    }
    return true;
}
