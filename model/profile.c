#include "model/profile.h"

#include "base/text.h"

const tl_metric_info *tl_metric_describe(tl_metric metric) {
    static const tl_metric_info metrics[] = {
        [TL_METRIC_CPU] = {"cpu", "CPU time", "ms", TL_CELL_DURATION},
        [TL_METRIC_WALL] = {"wall", "Wall time", "ms", TL_CELL_DURATION},
        [TL_METRIC_ALLOC] = {"alloc", "Allocated", "bytes", TL_CELL_BYTES},
        [TL_METRIC_EXCEPTIONS] = {"exceptions", "Exceptions", "count", TL_CELL_COUNT},
        [TL_METRIC_CONTENTION] = {"contention", "Lock waits", "ms", TL_CELL_DURATION},
        [TL_METRIC_RETAINED] = {"retained", "Retained", "bytes", TL_CELL_BYTES},
    };
    return &metrics[metric];
}

const char *tl_profile_string(tl_profile *profile, const char *text) {
    uint32_t id = tl_intern_string(profile->arena, &profile->strings, text);
    return id == TL_NONE ? NULL : tl_interned_string(&profile->strings, id);
}

static bool own_string(tl_profile *profile, const char **text) {
    return !*text || (*text = tl_profile_string(profile, *text));
}

uint32_t tl_profile_add_function(tl_profile *profile, tl_function function) {
    if (!function.module) function.module = "";
    if (!function.signature) function.signature = "";
    if (!own_string(profile, &function.name) || !own_string(profile, &function.module) ||
        !own_string(profile, &function.signature) || !own_string(profile, &function.file))
        return TL_NONE;
    const char *key[] = {function.name, function.module, function.signature};
    uint32_t id = tl_intern(profile->arena, &profile->function_keys, key, sizeof key);
    return id != profile->functions.count || TL_PUSH(profile->arena, &profile->functions, function) ? id
                                                                                                    : TL_NONE;
}

uint32_t tl_profile_add_frame(tl_profile *profile, tl_frame frame) {
    if (frame.function == TL_NONE || !own_string(profile, &frame.file)) return TL_NONE;
    uint64_t key[] = {tl_pair(frame.function, frame.line), (uintptr_t)frame.file, frame.approximate};
    uint32_t id = tl_intern(profile->arena, &profile->frame_keys, key, sizeof key);
    return id != profile->frames.count || TL_PUSH(profile->arena, &profile->frames, frame) ? id : TL_NONE;
}

uint32_t tl_profile_add_named_frame(tl_profile *profile, const char *name) {
    return tl_profile_add_frame(
        profile, (tl_frame){.function = tl_profile_add_function(profile, (tl_function){.name = name})});
}

uint32_t tl_profile_add_stack(tl_profile *profile, const uint32_t *frames_leaf_first, size_t depth) {
    return tl_intern(profile->arena, &profile->stacks, frames_leaf_first, depth * sizeof *frames_leaf_first);
}

bool tl_profile_add_moment(tl_profile *profile, int64_t time, int64_t weight) {
    int64_t sum = profile->weight_sums.count ? TL_LAST(&profile->weight_sums) : 0;
    if (__builtin_add_overflow(sum, weight, &sum))
        return tl_fail(profile->arena->diag, TL_ERROR_DAMAGED_INPUT,
                       "the capture's amounts add up to an impossible total. Record it again.");
    return TL_PUSH(profile->arena, &profile->times, time) &&
           TL_PUSH(profile->arena, &profile->weight_sums, sum);
}

bool tl_profile_add_sample(tl_profile *profile, tl_sample sample) {
    tl_run run = {(uint32_t)profile->times.count, 1, sample.stack, sample.thread};
    return sample.stack != TL_NONE && tl_profile_add_moment(profile, sample.time, sample.weight) &&
           TL_PUSH(profile->arena, &profile->moment_labels, sample.label) &&
           TL_PUSH(profile->arena, &profile->moment_counts, sample.count) &&
           TL_PUSH(profile->arena, &profile->runs, run);
}

// The runtime writes a signature as "return-type  (parameters)".
static const char *parameters_of(const tl_function *function) {
    const char *gap = strstr(function->signature, "  (");
    return gap ? gap + 2 : function->signature;
}

static const char *longer_name(tl_arena *arena, const tl_function *function, int detail) {
    if (detail == 0) return tl_format(arena, "%s%s", function->name, parameters_of(function));
    if (detail == 1)
        return tl_format(arena, "%s%s [%s]", function->name, parameters_of(function), function->module);
    return tl_format(arena, "%s [%s] %s", function->name, function->module, function->signature);
}

static bool lengthen_shared_names(tl_arena *arena, tl_arena *scratch, const tl_profile *profile,
                                  const char **names, int detail) {
    size_t count = profile->functions.count;
    tl_intern_table seen = {0};
    uint32_t *ids = TL_NEW(scratch, uint32_t, count), *uses = TL_NEW(scratch, uint32_t, count);
    if (!ids || !uses) return false;
    for (size_t i = 0; i < count; i++) {
        if ((ids[i] = tl_intern_string(scratch, &seen, names[i])) == TL_NONE) return false;
        uses[ids[i]]++;
    }
    for (size_t i = 0; i < count; i++)
        if (uses[ids[i]] > 1 && !(names[i] = longer_name(arena, &profile->functions.items[i], detail)))
            return false;
    return true;
}

const char **tl_profile_distinct_names(tl_arena *arena, const tl_profile *profile) {
    const char **names = TL_NEW(arena, const char *, profile->functions.count);
    if (!names) return NULL;
    for (size_t i = 0; i < profile->functions.count; i++) names[i] = profile->functions.items[i].name;
    tl_arena scratch = tl_arena_new(arena->diag);
    bool ok = true;
    for (int detail = 0; ok && detail < 3; detail++)
        ok = lengthen_shared_names(arena, &scratch, profile, names, detail);
    tl_arena_free(&scratch);
    return ok ? names : NULL;
}
