#include "analyzer/leaks/growth.h"

#include "analyzer/heap/packing.h"
#include "analyzer/leaks/tracer.h"

// One whole snapshot, with its figures arranged like the last summary's types.
typedef struct {
    tl_arena arena;
    const tl_heap_summary *stored;
    tl_heap_summary summary;
    tl_amount *amounts;
    int64_t unnamed_bytes;
} measured_snapshot;

static bool measure_snapshot(const tl_growth *growth, size_t step, measured_snapshot *self) {
    tl_arena_free(&self->arena);
    self->stored = &growth->history->items[growth->steps.items[step].snapshot];
    self->unnamed_bytes = 0;
    if (!tl_unpack_summary(&self->arena, self->stored, TL_UNPACK_TYPES, &self->summary) ||
        !(self->amounts = TL_NEW(&self->arena, tl_amount, growth->last->types.count)))
        return false;
    for (uint32_t i = 0; i < self->summary.types.count; i++) {
        const tl_heap_type *type = &self->summary.types.items[i];
        uint32_t last = tl_last_type(growth, &self->summary, i);
        if (type->is_unnamed) self->unnamed_bytes += type->bytes;
        if (last == TL_NONE) continue;
        self->amounts[last].count += type->count;
        self->amounts[last].bytes += type->bytes;
    }
    return true;
}

static bool add_tracer_amounts(const tl_growth *growth, measured_snapshot *snapshot, int64_t sign,
                               tl_amount *amounts) {
    tl_heap_summary summary;
    if (!tl_unpack_summary(&snapshot->arena, snapshot->stored, TL_UNPACK_PATHS, &summary)) return false;
    const bool *is_tracers = tl_tracer_paths(&snapshot->arena, &summary);
    for (size_t i = 0; is_tracers && i < summary.paths.paths.count; i++) {
        const tl_heap_path *path = &summary.paths.paths.items[i];
        uint32_t type = is_tracers[i] ? tl_last_type(growth, &summary, path->type) : TL_NONE;
        if (type == TL_NONE) continue;
        amounts[type].count += sign * path->count;
        amounts[type].bytes += sign * path->bytes;
    }
    return is_tracers != NULL;
}

static tl_amount gain_of(const measured_snapshot *before, const measured_snapshot *after, uint32_t type,
                         tl_amount by_tracer) {
    tl_amount gain = {after->amounts[type].count - before->amounts[type].count,
                      after->amounts[type].bytes - before->amounts[type].bytes};
    if (gain.bytes > 0 && by_tracer.bytes > 0) {
        gain.count -= by_tracer.count;
        gain.bytes -= TL_MIN(by_tracer.bytes, gain.bytes);
    }
    // A type that seems new may have been among those without a name.
    if (!before->amounts[type].count) gain.bytes -= TL_MIN(before->unnamed_bytes, gain.bytes);
    return gain;
}

void tl_extend_growth(tl_type_growth *growth, int64_t bytes, int64_t objects, int64_t min_growth) {
    bool grew = bytes >= min_growth;
    growth->bytes = bytes;
    growth->objects = objects;
    growth->streak = grew ? growth->streak + 1 : 0;
    growth->streak_bytes = grew ? growth->streak_bytes + bytes : 0;
    growth->all_bytes += bytes;
    growth->all_objects += objects;
    growth->growths += grew;
    growth->object_gains += objects > 0;
    growth->has_shrunk |= bytes <= -min_growth;
}

// The heap's growth, less that of the types which have a name in both snapshots.
static int64_t unnamed_growth(const tl_growth *growth, const measured_snapshot *before,
                              const measured_snapshot *after) {
    if (!before->unnamed_bytes && !after->unnamed_bytes) return 0;
    int64_t bytes = after->summary.snapshot.bytes - before->summary.snapshot.bytes;
    for (size_t i = 0; i < growth->last->types.count; i++) {
        if (growth->last->types.items[i].is_unnamed) continue;
        bytes -= before->amounts[i].count ? after->amounts[i].bytes - before->amounts[i].bytes
                                          : growth->types[i].bytes;
    }
    return bytes;
}

static bool measure_step(tl_arena *scratch, tl_growth *growth, tl_growth_step *step,
                         measured_snapshot *before, measured_snapshot *after) {
    tl_amount *by_tracer = TL_NEW(&after->arena, tl_amount, growth->last->types.count);
    if (!by_tracer) return false;
    step->is_tracers = tl_is_tracer_step(&before->summary, &after->summary);
    if (step->is_tracers && (!add_tracer_amounts(growth, before, -1, by_tracer) ||
                             !add_tracer_amounts(growth, after, 1, by_tracer)))
        return false;
    step->first_change = growth->changes.count;
    for (uint32_t i = 0; i < growth->last->types.count; i++) {
        tl_amount gain = gain_of(before, after, i, by_tracer[i]);
        tl_extend_growth(&growth->types[i], gain.bytes, gain.count, growth->min_growth);
        if (gain.bytes && !TL_PUSH(scratch, &growth->changes, (tl_type_change){i, gain.bytes})) return false;
    }
    step->change_count = growth->changes.count - step->first_change;
    growth->unnamed_bytes = unnamed_growth(growth, before, after);
    return true;
}

static bool measure_steps(tl_arena *scratch, tl_growth *growth) {
    measured_snapshot pair[2] = {{.arena = tl_arena_new(scratch->diag)},
                                 {.arena = tl_arena_new(scratch->diag)}};
    bool ok = measure_snapshot(growth, 0, &pair[0]);
    for (size_t step = 1; ok && step < growth->steps.count; step++) {
        measured_snapshot *before = &pair[(step - 1) % 2], *after = &pair[step % 2];
        ok = measure_snapshot(growth, step, after) &&
             measure_step(scratch, growth, &growth->steps.items[step], before, after);
    }
    tl_arena_free(&pair[0].arena);
    tl_arena_free(&pair[1].arena);
    return ok;
}

static bool index_last_types(tl_arena *scratch, tl_growth *growth) {
    const tl_heap_type_array *types = &growth->last->types;
    for (uint32_t i = (uint32_t)types->count; i--;)
        if (!tl_map_put(scratch, &growth->types_by_key, tl_growth_key(growth, &types->items[i]), i))
            return false;
    return (growth->types = TL_NEW(scratch, tl_type_growth, types->count)) != NULL;
}

static bool list_whole_snapshots(tl_arena *scratch, tl_growth *growth) {
    const tl_snapshot *previous = NULL;
    for (size_t i = 0; i < growth->history->count; i++) {
        const tl_snapshot *snapshot = &growth->history->items[i].snapshot;
        if (!snapshot->complete) continue;
        if (previous)
            growth->is_mixed |= strcmp(snapshot->format, previous->format) != 0 ||
                                strcmp(snapshot->tool, previous->tool) != 0;
        previous = snapshot;
        if (!TL_PUSH(scratch, &growth->steps, (tl_growth_step){.snapshot = i})) return false;
    }
    return true;
}

bool tl_measure_growth(tl_arena *arena, tl_arena *scratch, const tl_heap_history *history, int64_t min_growth,
                       tl_growth *growth) {
    *growth = (tl_growth){.history = history, .min_growth = min_growth};
    if (!list_whole_snapshots(scratch, growth)) return false;
    if (!growth->steps.count) return true;
    tl_heap_summary *last = TL_NEW(arena, tl_heap_summary, 1);
    if (!last ||
        !tl_unpack_summary(arena, &history->items[TL_LAST(&growth->steps).snapshot], TL_UNPACK_ALL, last))
        return false;
    growth->last = last;
    return growth->steps.count < 2 || (index_last_types(scratch, growth) && measure_steps(scratch, growth));
}

void tl_add_step_gains(const tl_growth *growth, size_t step, int64_t *gains) {
    const tl_growth_step *at = &growth->steps.items[step];
    for (size_t i = at->first_change; i < at->first_change + at->change_count; i++)
        gains[growth->changes.items[i].type] += growth->changes.items[i].bytes;
}
