#include "writers/heap/path_text.h"

#include "base/text.h"

#define ARROW " → "

static const char *or_empty(const char *text) {
    return text ? text : "";
}

const char *tl_show_type(tl_arena *arena, const char *name) {
    return or_empty(tl_short_type_name(arena, name));
}

const char *tl_show_member(tl_arena *arena, const char *type, const char *field,
                           tl_field_certainty certainty) {
    const char *name = tl_show_type(arena, type);
    if (!field) return name;
    if (certainty == TL_FIELD_AMBIGUOUS) return or_empty(tl_format(arena, "%s.(%s)", name, field));
    return or_empty(tl_format(arena, "%s.%s%s", name, field, certainty == TL_FIELD_PROBABLE ? "?" : ""));
}

const char *tl_show_root(tl_arena *arena, const tl_reference_path *path) {
    const tl_field *field = path->static_field;
    if (!field) return path->root;
    return or_empty(tl_format(arena, "%sstatic %s", tl_starts_with(path->root, "thread ") ? "thread " : "",
                              tl_show_member(arena, field->declared_by, field->name, field->certainty)));
}

const char *tl_show_step(tl_arena *arena, const tl_path_step *step) {
    const tl_field *field = step->field;
    return tl_show_member(arena, tl_step_name(step), field ? field->name : NULL,
                          field ? field->certainty : TL_FIELD_UNKNOWN);
}

const char *tl_show_path(tl_arena *arena, const tl_reference_path *path) {
    tl_text text = {0};
    tl_text_add_string(arena, &text, tl_show_root(arena, path));
    for (size_t i = 0; i < path->length; i++) {
        tl_text_add_string(arena, &text, ARROW);
        tl_text_add_string(arena, &text, tl_show_step(arena, &path->steps[i]));
    }
    return tl_text_string(&text);
}

static bool may_fold(const tl_reference_path *path, size_t first_held, size_t index) {
    if (index + 1 >= path->length || index == first_held || index + 1 == first_held) return false;
    const tl_path_step *step = &path->steps[index];
    return !(step->type && tl_is_own_class(step->type)) && !(step->field && step->field->is_own);
}

// A single step is no longer than the words that would replace it.
bool tl_is_step_folded(const tl_reference_path *path, size_t first_held, size_t index) {
    return may_fold(path, first_held, index) &&
           (may_fold(path, first_held, index + 1) || (index && may_fold(path, first_held, index - 1)));
}

const char *tl_show_folded_path(tl_arena *arena, const tl_reference_path *path, size_t first_held) {
    tl_text text = {0};
    tl_text_add_string(arena, &text, tl_show_root(arena, path));
    for (size_t i = 0; i < path->length; i++) {
        bool is_folded = tl_is_step_folded(path, first_held, i);
        if (is_folded && i && tl_is_step_folded(path, first_held, i - 1)) continue;
        tl_text_add_string(arena, &text, ARROW);
        tl_text_add_string(arena, &text, is_folded ? TL_ELIDED_STEPS : tl_show_step(arena, &path->steps[i]));
    }
    return tl_text_string(&text);
}

const char *const *tl_path_type_names(tl_arena *arena, const tl_reference_path *path) {
    static const char *const none[] = {NULL};
    const char **names = TL_NEW(arena, const char *, path->length + 1);
    for (size_t i = 0; names && i < path->length; i++) names[i] = tl_step_name(&path->steps[i]);
    return names ? names : none;
}

const char *tl_certainty_name(tl_field_certainty certainty) {
    static const char *const names[] = {NULL, "ambiguous", "probable", "certain"};
    return names[certainty];
}

static void json_root_type(tl_json *json, const tl_reference_path *path) {
    tl_json_string(json, "root_type", path->static_field ? path->static_field->declared_by : NULL);
}

void tl_json_path_fields(tl_json *json, const tl_reference_path *path) {
    json_root_type(json, path);
    tl_json_begin_array(json, "fields");
    for (size_t i = 0; i < path->length; i++)
        tl_json_string(json, NULL, path->steps[i].field ? path->steps[i].field->name : NULL);
    tl_json_end_array(json);
}

void tl_json_path(tl_json *json, const tl_reference_path *path) {
    tl_json_string(json, "root", path->root);
    json_root_type(json, path);
    tl_json_begin_array(json, "path");
    for (size_t i = 0; i < path->length; i++) {
        const tl_field *field = path->steps[i].field;
        tl_json_begin_object(json, NULL);
        tl_json_string(json, "type", tl_step_name(&path->steps[i]));
        tl_json_string(json, "field", field ? field->name : NULL);
        tl_json_string(json, "certainty", field ? tl_certainty_name(field->certainty) : NULL);
        tl_json_end_object(json);
    }
    tl_json_end_array(json);
}
