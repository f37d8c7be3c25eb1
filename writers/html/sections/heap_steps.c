#include "writers/html/sections/heap_steps.h"

// It is interned as bytes, so it has no padding.
typedef struct {
    int64_t count;
    uint32_t previous, type, field, repeats;
} stored_step;

static uint32_t add_type(tl_arena *arena, tl_page_steps *steps, const tl_heap_type *type) {
    uintptr_t key = (uintptr_t)type;
    uint32_t index = tl_intern(arena, &steps->type_keys, &key, sizeof key);
    return index != steps->types.count || TL_PUSH(arena, &steps->types, type) ? index : TL_NONE;
}

static uint32_t add_field(tl_arena *arena, tl_page_steps *steps, const tl_field *field) {
    if (!field || !field->name) return TL_NONE;
    const char *name =
        field->certainty == TL_FIELD_PROBABLE ? tl_format(arena, "%s?", field->name) : field->name;
    return name ? tl_intern_string(arena, &steps->fields, name) : TL_NONE;
}

uint32_t tl_page_add_steps(tl_page *page, tl_page_steps *steps, const tl_reference_path *path) {
    tl_arena *arena = page->arena;
    uint32_t last = TL_NONE;
    for (const tl_path_step *step = path->steps; step < path->steps + path->length; step++) {
        uint32_t field = add_field(arena, steps, step->field);
        stored_step stored = {step->count, last, add_type(arena, steps, step->type), field, step->repeats};
        last = tl_intern(arena, &steps->steps, &stored, sizeof stored);
        if (!tl_ok(arena->diag)) return TL_NONE;
    }
    return last;
}

static void write_number(tl_json *json, bool is_known, int64_t number) {
    if (is_known)
        tl_json_integer(json, NULL, number);
    else
        tl_json_null(json, NULL);
}

static void write_step(tl_json *json, const tl_page_steps *steps, const tl_interned *entry) {
    stored_step step;
    memcpy(&step, entry->bytes, sizeof step);
    tl_json_begin_array(json, NULL);
    write_number(json, step.previous != TL_NONE, step.previous);
    tl_json_integer(json, NULL, step.type);
    write_number(json, steps->types.items[step.type] != NULL, step.count);
    tl_json_string(json, NULL, step.field == TL_NONE ? NULL : steps->fields.entries.items[step.field].bytes);
    tl_json_bool(json, NULL, step.repeats);
    tl_json_end_array(json);
}

static void write_name(tl_page *page, const tl_heap_type *type) {
    tl_json_begin_object(&page->json, NULL);
    tl_page_type_name(page, type ? type->name : TL_ELIDED_STEPS);
    tl_json_bool(&page->json, "own", type && tl_is_own_class(type));
    tl_json_end_object(&page->json);
}

void tl_page_write_steps(tl_page *page, const tl_page_steps *steps) {
    tl_json *json = &page->json;
    tl_json_begin_array(json, "steps");
    TL_EACH(const tl_interned, entry, &steps->steps.entries) write_step(json, steps, entry);
    tl_json_end_array(json);
    tl_json_begin_array(json, "names");
    for (size_t i = 0; i < steps->types.count; i++) write_name(page, steps->types.items[i]);
    tl_json_end_array(json);
}
