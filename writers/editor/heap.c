#include "writers/editor/annotations.h"
#include "writers/heap/wording.h"

static bool annotate_type(tl_annotations *annotations, const tl_heap_type *type) {
    tl_arena *arena = annotations->arena;
    const char *name = tl_short_type_name(arena, type->name);
    if (!name) return false;
    const char *label = tl_format(arena, "%s: %s live, %s", name, tl_show_count(type->count).text,
                                  tl_show_bytes(type->bytes).text);
    tl_annotation paint = {TL_ANNOTATION_TYPE, type->line, label,
                           .subject = tl_copy_string(arena, type->name)};
    return tl_annotate(annotations, type->file, paint);
}

static tl_related_step describe_step(tl_arena *arena, const tl_path_step *step) {
    if (!step->type) return (tl_related_step){.text = TL_ELIDED_STEPS};
    return (tl_related_step){.text = tl_copy_string(arena, tl_show_step(arena, step)),
                             .file = step->type->file ? tl_copy_string(arena, step->type->file) : NULL,
                             .line = step->type->line};
}

static bool add_path(tl_arena *arena, const tl_reference_path *path, tl_annotation *leak) {
    if (!TL_PUSH(arena, &leak->path,
                 (tl_related_step){.text = tl_copy_string(arena, tl_show_root(arena, path))}))
        return false;
    for (size_t i = 0; i < path->length; i++)
        if (!TL_PUSH(arena, &leak->path, describe_step(arena, &path->steps[i]))) return false;
    return true;
}

static bool annotate_suspect(tl_annotations *annotations, const tl_suspect *suspect) {
    tl_arena *arena = annotations->arena;
    const char *badge = tl_show_suspect_badge(arena, suspect);
    if (!badge) return tl_ok(arena->diag);
    tl_annotation leak = {
        TL_ANNOTATION_LEAK,
        suspect->type.line,
        badge,
        tl_format(arena, "%s %s, held by %s", badge, suspect->type.name, suspect->path.root),
        tl_copy_string(arena, suspect->type.name),
        .confidence = suspect->confidence};
    return add_path(arena, &suspect->path, &leak) && tl_annotate(annotations, suspect->type.file, leak);
}

static bool annotate_leak(tl_annotations *annotations, const tl_leak *leak) {
    tl_arena *arena = annotations->arena;
    tl_annotation entry = {TL_ANNOTATION_LEAK,
                           leak->line,
                           tl_show_leak_badge(arena, leak),
                           tl_show_leak(arena, leak),
                           tl_copy_string(arena, leak->holder.type),
                           .confidence = leak->confidence};
    return add_path(arena, &leak->path, &entry) && tl_annotate(annotations, leak->file, entry);
}

bool tl_annotate_leaks(tl_annotations *annotations, const tl_leak_report *report) {
    if (!report->last) return true;
    TL_EACH(const tl_heap_type, type, &report->last->types) {
        if (type->file && type->count && !annotate_type(annotations, type)) return false;
    }
    TL_EACH(const tl_leak, leak, &report->leaks) {
        if (leak->file && !annotate_leak(annotations, leak)) return false;
    }
    TL_EACH(const tl_suspect, suspect, &report->suspects) {
        if (suspect->type.file && !annotate_suspect(annotations, suspect)) return false;
    }
    return true;
}
