#include "analyzer/anchors/allocations.h"

#include "base/hash.h"

#include <math.h>

enum {
    SIZE_CLASSES_PER_DOUBLING = 4
};

typedef struct {
    const tl_own_module *module;
    uint32_t type;
    uint32_t next;    // With the same simple name.
    const char *name; // In full; NULL until it is needed, as are the lines.
    tl_source_line_array lines;
} nested_type;

typedef struct {
    tl_arena *scratch;
    tl_profile *profile;
    const tl_own_program *program;
    tl_intern_table simple_names;
    tl_map first_of_name, new_labels; // The latter by label and stack.
    TL_ARRAY(nested_type) types;
} type_namer;

const tl_frame *tl_innermost_own_frame(const tl_profile *profile, uint32_t index) {
    tl_stack stack = tl_profile_stack(profile, index);
    for (uint32_t i = 0; i < stack.depth; i++)
        if (tl_frame_is_own(profile, &profile->frames.items[stack.frames[i]]))
            return &profile->frames.items[stack.frames[i]];
    return NULL;
}

// The position of the frame's line among the lines; their count if it is not there.
static size_t find_line(const tl_source_line_array *lines, const tl_frame *frame) {
    for (size_t i = 0; frame && i < lines->count; i++)
        if (lines->items[i].line == frame->line && strcmp(lines->items[i].file, frame->file) == 0) return i;
    return lines->count;
}

static bool list_nested_types(type_namer *namer, const tl_own_module *module) {
    for (uint32_t i = 0; i < module->assembly->types.count; i++) {
        const tl_type_definition *type = &module->assembly->types.items[i];
        if (type->enclosing == TL_NONE) continue;
        uint32_t name = tl_intern_string(namer->scratch, &namer->simple_names, type->name);
        uint32_t *first = name == TL_NONE ? NULL : tl_map_at(namer->scratch, &namer->first_of_name, name);
        if (!first || !TL_PUSH(namer->scratch, &namer->types, (nested_type){module, i, *first, NULL, {0}}))
            return false;
        *first = (uint32_t)namer->types.count - 1;
    }
    return true;
}

// The JIT may have inlined the method that builds a type, and then no line tells. It is still the user's type
// if it is their only one of the name, their code allocated it, and it is generic or not as the reported one
// is.
static bool is_surely(const type_namer *namer, const nested_type *only, const char *arguments,
                      uint32_t stack) {
    const tl_profile *profile = namer->profile;
    const tl_frame *leaf = &profile->frames.items[tl_profile_stack(profile, stack).frames[0]];
    bool has_arguments = arguments[strspn(arguments, "[,]")] != '\0';
    // The framework's collections keep arrays of generic nested types with common names, such as Entry.
    if (has_arguments && strstr(arguments, "[]")) return false;
    return tl_find_own_module(namer->program, profile->functions.items[leaf->function].module) &&
           (strchr(only->name, '@') || has_arguments == (strchr(only->name, '`') != NULL));
}

// TL_NONE when there is no memory.
static uint32_t full_label(type_namer *namer, uint32_t label, uint32_t stack) {
    tl_profile *profile = namer->profile;
    const char *reported = tl_interned_string(&profile->labels, label);
    const char *arguments = reported + strcspn(reported, "[");
    uint32_t first = tl_map_get(&namer->first_of_name, tl_intern_find(&namer->simple_names, reported,
                                                                      (size_t)(arguments - reported)));
    if (first == TL_NONE) return label;
    const tl_frame *frame = tl_innermost_own_frame(profile, stack);
    const nested_type *found = NULL;
    for (uint32_t i = first; i != TL_NONE; i = namer->types.items[i].next) {
        nested_type *type = &namer->types.items[i];
        if (!type->name &&
            (!(type->name = tl_full_type_name(namer->scratch, type->module->assembly, type->type)) ||
             !tl_lines_that_build(namer->scratch, &namer->program->sites, type->module, type->type,
                                  &type->lines)))
            return TL_NONE;
        if (find_line(&type->lines, frame) == type->lines.count) continue;
        if (found) return label;
        found = type;
    }
    const nested_type *only = &namer->types.items[first];
    if (!found && only->next == TL_NONE && is_surely(namer, only, arguments, stack)) found = only;
    if (!found) return label;
    const char *name = tl_format(namer->scratch, "%s%s", found->name, arguments);
    return name ? tl_intern_string(profile->arena, &profile->labels, name) : TL_NONE;
}

static bool rename_samples(type_namer *namer) {
    TL_EACH(const tl_own_module, module, &namer->program->modules) {
        if (!list_nested_types(namer, module)) return false;
    }
    tl_profile *profile = namer->profile;
    for (size_t i = 0; i < profile->all_samples.count; i++) {
        tl_sample *sample = &profile->all_samples.items[i];
        tl_context context = profile->contexts.items[sample->context];
        if (context.label == TL_NONE) continue;
        uint32_t *renamed =
            tl_map_at(namer->scratch, &namer->new_labels, tl_pair(context.label, sample->stack));
        if (!renamed ||
            (*renamed == TL_NONE && (*renamed = full_label(namer, context.label, sample->stack)) == TL_NONE))
            return false;
        if (*renamed == context.label) continue;
        uint32_t relabelled = tl_profile_add_context(profile, (tl_context){context.thread, *renamed});
        relabelled = tl_context_in_endpoint(profile, relabelled, tl_sample_endpoint(profile, sample));
        if (relabelled == TL_NONE) return false;
        *sample = tl_sample_of(sample->first, sample->count, sample->stack, relabelled, sample->state);
    }
    return true;
}

bool tl_name_allocated_types(tl_profile *allocations, const tl_own_program *program) {
    tl_arena scratch = tl_arena_new(allocations->arena->diag);
    bool ok = rename_samples(&(type_namer){.scratch = &scratch, .profile = allocations, .program = program});
    tl_arena_free(&scratch);
    return ok;
}

// The name as an allocation event would spell it: type arguments, and if asked the type too, lose what
// encloses them.
static const char *as_reported(tl_arena *arena, const char *name, bool keeps_enclosing) {
    char *spelled = tl_copy_string(arena, name);
    size_t length = keeps_enclosing ? strcspn(name, "[") : 0, start = length;
    for (const char *at = name + length; spelled && *at; at++) {
        spelled[length++] = *at;
        if (*at == '+') length = start;
        if (*at == '[' || *at == ',') start = length;
    }
    if (spelled) spelled[length] = '\0';
    return spelled;
}

static uint64_t key_of_sample(const tl_profile *allocations, const tl_sample *sample, uint32_t type) {
    int64_t objects = tl_sample_occurrences(allocations, sample);
    double size = objects > 0 ? (double)tl_sample_weight(allocations, sample) / (double)objects : 0;
    uint32_t key[] = {type, sample->stack, (uint32_t)(SIZE_CLASSES_PER_DOUBLING * log2(1 + fmax(size, 0)))};
    return XXH3_64bits(key, sizeof key);
}

bool tl_index_allocations(tl_arena *arena, const tl_profile *allocations, tl_allocation_index *index) {
    size_t label_count = allocations->labels.entries.count;
    *index = (tl_allocation_index){allocations, .stacks = TL_NEW(arena, tl_allocating_stacks, label_count)};
    uint32_t *types = TL_NEW(arena, uint32_t, label_count);
    if (!index->stacks || !types) return false;
    for (uint32_t i = 0; i < label_count; i++) {
        const char *name = as_reported(arena, tl_interned_string(&allocations->labels, i), true);
        if (!name || (types[i] = tl_intern_string(arena, &index->types, name)) == TL_NONE) return false;
    }
    tl_map positions = {0};
    TL_EACH_SAMPLE(sample, allocations) {
        uint32_t label = tl_sample_label(allocations, sample);
        if (label == TL_NONE) continue;
        tl_allocating_stacks *stacks = &index->stacks[types[label]];
        uint32_t *position = tl_map_at(arena, &positions, key_of_sample(allocations, sample, types[label]));
        if (!position) return false;
        if (*position == TL_NONE) {
            *position = (uint32_t)stacks->count;
            if (!TL_PUSH(arena, stacks, (tl_allocating_stack){.stack = sample->stack})) return false;
        }
        stacks->items[*position].bytes += tl_sample_weight(allocations, sample);
        stacks->items[*position].objects += tl_sample_occurrences(allocations, sample);
        stacks->items[*position].samples++;
    }
    tl_map_release(arena, &positions);
    return true;
}

static uint32_t find_type(tl_arena *arena, const tl_allocation_index *index, const char *type,
                          bool keeps_enclosing) {
    const char *name = as_reported(arena, type, keeps_enclosing);
    return name ? tl_intern_find(&index->types, name, strlen(name)) : TL_NONE;
}

tl_allocating_stacks tl_stacks_allocating(tl_arena *arena, const tl_allocation_index *index, const char *type,
                                          bool is_own) {
    uint32_t found = find_type(arena, index, type, true);
    if (found == TL_NONE && !is_own) found = find_type(arena, index, type, false);
    return found == TL_NONE ? (tl_allocating_stacks){0} : index->stacks[found];
}

tl_source_line tl_line_seen_allocating(const tl_allocation_index *index, tl_allocating_stacks stacks,
                                       const tl_source_line_array *lines) {
    tl_source_line best = lines->items[0];
    int64_t most = 0;
    TL_EACH(tl_source_line, line, lines) {
        int64_t bytes = 0;
        TL_EACH(const tl_allocating_stack, stack, &stacks) {
            if (find_line(&(tl_source_line_array){line, 1, 1},
                          tl_innermost_own_frame(index->profile, stack->stack)) == 0)
                bytes += stack->bytes;
        }
        if (bytes > most) best = *line;
        most = TL_MAX(most, bytes);
    }
    return best;
}
