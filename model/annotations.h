// What an editor shows beside the source, by the files and lines of the recorded build.
#pragma once

#include "base/intern.h"
#include "model/heap_results.h"

typedef enum {
    TL_ANNOTATION_HEAT,     // A line's share of a metric.
    TL_ANNOTATION_FUNCTION, // A function's, on its first line.
    TL_ANNOTATION_TYPE,     // A type with live instances, on its anchor.
    TL_ANNOTATION_LEAK,     // A leak or a suspect.
    TL_ANNOTATION_FINDING,  // Any other finding. Its subject is its code.
} tl_annotation_kind;

// One step of a leak's path.
typedef struct {
    const char *text;
    const char *file; // NULL when the step has no line of its own.
    uint32_t line;
} tl_related_step;

typedef struct {
    tl_annotation_kind kind;
    uint32_t line;
    const char *label;   // Short: "60.6%", or a leak's badge.
    const char *detail;  // A function's callers and callees in Markdown, or a leak's sentence. May be NULL.
    const char *subject; // The metric's name, or the type's.
    double share;
    bool is_main; // It is of the first metric that has samples.
    bool is_problem;
    tl_confidence confidence;
    TL_ARRAY(tl_related_step) path;
} tl_annotation;

typedef TL_ARRAY(tl_annotation) tl_annotation_array;

// Set `arena`, which owns all of it.
typedef struct {
    tl_arena *arena;
    tl_intern_table files;
    TL_ARRAY(tl_annotation_array) by_file; // Indexed as the files are.
} tl_annotations;

// Its strings must be in the annotations' arena, or constant.
static inline bool tl_annotate(tl_annotations *annotations, const char *file, tl_annotation annotation) {
    tl_arena *arena = annotations->arena;
    uint32_t index = tl_intern_string(arena, &annotations->files, file);
    if (index == annotations->by_file.count)
        (void)TL_PUSH(arena, &annotations->by_file, (tl_annotation_array){0});
    return tl_ok(arena->diag) && TL_PUSH(arena, &annotations->by_file.items[index], annotation);
}
