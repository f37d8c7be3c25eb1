#include "model/profile.h"

#include "base/text.h"
#include "model/parameters.h"

bool tl_profile_is_empty(const tl_profile *profile) {
    TL_EACH_SAMPLE(sample, profile) return false;
    return true;
}

size_t tl_samples_in_view(const tl_profile *profile) {
    size_t count = 0;
    TL_EACH_SAMPLE(sample, profile) count++;
    return count;
}

const char *tl_profile_string(tl_profile *profile, const char *text) {
    uint32_t id = tl_intern_string(profile->arena, &profile->strings, text);
    return id == TL_NONE ? NULL : tl_interned_string(&profile->strings, id);
}

static bool own_string(tl_profile *profile, const char **text) {
    return !*text || (*text = tl_profile_string(profile, *text));
}

// Its slot, or the free one where it belongs. Its strings are the profile's. NULL when there is no memory.
static tl_hash_slot *slot_of_function(tl_profile *profile, const tl_function *function) {
    tl_hash_index *index = &profile->functions_by_hash;
    if (!tl_hash_index_reserve(profile->arena, index, profile->functions.count + 1)) return NULL;
    const char *key[] = {function->name, function->module, function->signature};
    uint32_t hash = tl_intern_hash(key, sizeof key);
    tl_hash_slot *slot = tl_first_slot(index, hash);
    for (; slot->item_plus_one; slot = tl_next_slot(index, slot)) {
        const tl_function *known = &profile->functions.items[slot->item_plus_one - 1];
        if (slot->hash == hash && known->name == function->name && known->module == function->module &&
            known->signature == function->signature)
            break;
    }
    slot->hash = hash;
    return slot;
}

uint32_t tl_profile_add_function(tl_profile *profile, tl_function function) {
    if (!function.module) function.module = "";
    if (!function.signature) function.signature = "";
    if (function.display == function.name) function.display = NULL;
    if (!own_string(profile, &function.name) || !own_string(profile, &function.display) ||
        !own_string(profile, &function.module) || !own_string(profile, &function.signature) ||
        !own_string(profile, &function.file))
        return TL_NONE;
    if (!function.display) function.display = function.name;
    tl_hash_slot *slot = slot_of_function(profile, &function);
    if (slot && !slot->item_plus_one && TL_PUSH(profile->arena, &profile->functions, function))
        slot->item_plus_one = (uint32_t)profile->functions.count;
    return slot ? slot->item_plus_one - 1 : TL_NONE;
}

// Its slot, or the free one where it belongs. NULL when there is no memory.
static tl_hash_slot *slot_of_frame(tl_profile *profile, const tl_frame *frame) {
    tl_hash_index *index = &profile->frames_by_hash;
    if (!tl_hash_index_reserve(profile->arena, index, profile->frames.count + 1)) return NULL;
    const uint64_t key[] = {tl_pair(frame->function, frame->line), (uintptr_t)frame->file,
                            tl_pair(frame->approximate, frame->inlined)};
    uint32_t hash = tl_intern_hash(key, sizeof key);
    tl_hash_slot *slot = tl_first_slot(index, hash);
    for (; slot->item_plus_one; slot = tl_next_slot(index, slot)) {
        const tl_frame *known = &profile->frames.items[slot->item_plus_one - 1];
        if (slot->hash == hash && known->function == frame->function && known->line == frame->line &&
            known->file == frame->file && known->approximate == frame->approximate &&
            known->inlined == frame->inlined)
            break;
    }
    slot->hash = hash;
    return slot;
}

uint32_t tl_profile_add_frame(tl_profile *profile, tl_frame frame) {
    if (frame.function == TL_NONE) return TL_NONE;
    bool is_owned = frame.function < profile->functions.count &&
                    frame.file == profile->functions.items[frame.function].file;
    if (!is_owned && !own_string(profile, &frame.file)) return TL_NONE;
    tl_hash_slot *slot = slot_of_frame(profile, &frame);
    if (slot && !slot->item_plus_one && TL_PUSH(profile->arena, &profile->frames, frame))
        slot->item_plus_one = (uint32_t)profile->frames.count;
    return slot ? slot->item_plus_one - 1 : TL_NONE;
}

uint32_t tl_profile_add_named_frame(tl_profile *profile, const char *name) {
    return tl_profile_add_frame(
        profile, (tl_frame){.function = tl_profile_add_function(profile, (tl_function){.name = name})});
}

uint32_t tl_profile_add_stack(tl_profile *profile, const uint32_t *frames_leaf_first, size_t depth) {
    return tl_intern(profile->arena, &profile->stacks, frames_leaf_first, depth * sizeof *frames_leaf_first);
}

static uint32_t add_context(tl_profile *profile, tl_map *keys, uint64_t key, tl_context context) {
    uint32_t *id = tl_map_at(profile->arena, keys, key);
    if (!id) return TL_NONE;
    if (*id != TL_NONE) return *id;
    if (profile->contexts.count == TL_MOST_CONTEXTS)
        tl_out_of_memory(profile->arena->diag);
    else if (TL_PUSH(profile->arena, &profile->contexts, context))
        *id = (uint32_t)profile->contexts.count - 1;
    return *id;
}

uint32_t tl_profile_add_context(tl_profile *profile, tl_context context) {
    return add_context(profile, &profile->context_keys, tl_pair(context.thread, context.label), context);
}

uint32_t tl_context_in_endpoint(tl_profile *profile, uint32_t context, uint32_t endpoint) {
    if (context == TL_NONE || endpoint == TL_NONE) return context;
    uint32_t copy = add_context(profile, &profile->context_copies, tl_pair(context, endpoint),
                                profile->contexts.items[context]);
    return copy != TL_NONE && tl_map_put(profile->arena, &profile->endpoint_by_context, copy, endpoint)
               ? copy
               : TL_NONE;
}

bool tl_profile_add_moment(tl_profile *profile, int64_t time, int64_t weight) {
    int64_t sum = profile->weight_sums.count ? TL_LAST(&profile->weight_sums) : 0;
    if (__builtin_add_overflow(sum, weight, &sum))
        return tl_fail(profile->arena->diag, TL_ERROR_DAMAGED_INPUT,
                       "the capture's amounts add up to an impossible total. Record it again.");
    return TL_PUSH(profile->arena, &profile->times, time) &&
           TL_PUSH(profile->arena, &profile->weight_sums, sum);
}

bool tl_profile_add_sample(tl_profile *profile, tl_single_sample sample) {
    uint32_t moment = (uint32_t)profile->times.count;
    uint32_t context = tl_profile_add_context(profile, (tl_context){sample.thread, sample.label});
    return sample.stack != TL_NONE && context != TL_NONE &&
           tl_profile_add_moment(profile, sample.time, sample.weight) &&
           TL_PUSH(profile->arena, &profile->moment_counts, sample.count) &&
           TL_PUSH(profile->arena, &profile->all_samples,
                   tl_sample_of(moment, 1, sample.stack, context, sample.state));
}

void tl_profile_count_objects(tl_profile *profile, bool part_counts_objects, bool is_first_part) {
    bool counts_objects = part_counts_objects && (profile->counts_objects || is_first_part);
    if (profile->counts_objects && !counts_objects)
        TL_EACH(int64_t, count, &profile->moment_counts) *count = 1;
    profile->counts_objects = counts_objects;
}

// The runtime writes a signature as "return-type  (parameters)". A display name has the type arguments that
// may stand before the parameters.
static const char *parameters_of(const tl_function *function, bool with_arguments) {
    const char *arguments = strstr(function->signature, "  <"), *gap = strstr(function->signature, "  (");
    if (!arguments) return gap ? gap + 2 : function->signature;
    const char *parameters = strstr(arguments, ">(");
    return with_arguments ? arguments + 2 : parameters ? parameters + 1 : "";
}

static const char *longer_name(tl_arena *arena, const tl_function *function, bool for_people, int detail) {
    const char *name = for_people ? function->display : function->name;
    const char *parameters = parameters_of(function, !for_people);
    if (for_people && !(parameters = tl_short_parameters(arena, parameters))) return NULL;
    if (detail == 0) return tl_format(arena, "%s%s", name, parameters);
    if (detail == 1) return tl_format(arena, "%s%s [%s]", name, parameters, function->module);
    return tl_format(arena, "%s [%s] %s", function->name, function->module, function->signature);
}

// How many functions have each name.
typedef struct {
    tl_arena *scratch;
    tl_intern_table names;
    tl_u32_array uses;
    uint32_t *name_of; // By function.
} name_census;

static bool count_name(name_census *census, size_t function, const char *name) {
    uint32_t id = census->name_of[function] = tl_intern_string(census->scratch, &census->names, name);
    if (id == TL_NONE || (id == census->uses.count && !TL_PUSH(census->scratch, &census->uses, 0)))
        return false;
    census->uses.items[id]++;
    return true;
}

static bool lengthen_shared_names(tl_arena *arena, name_census *census, const tl_profile *profile,
                                  const char **names, bool for_people, int detail) {
    tl_u32_array shared = {0};
    for (uint32_t i = 0; i < profile->functions.count; i++)
        if (census->uses.items[census->name_of[i]] > 1 && !TL_PUSH(census->scratch, &shared, i)) return false;
    TL_EACH(const uint32_t, function, &shared) {
        census->uses.items[census->name_of[*function]]--;
        names[*function] = longer_name(arena, &profile->functions.items[*function], for_people, detail);
        if (!names[*function] || !count_name(census, *function, names[*function])) return false;
    }
    return true;
}

static const char **distinct_names(tl_arena *arena, const tl_profile *profile, bool for_people) {
    const char **names = TL_NEW(arena, const char *, profile->functions.count);
    tl_arena scratch = tl_arena_new(arena->diag);
    name_census census = {&scratch, .name_of = TL_NEW(&scratch, uint32_t, profile->functions.count)};
    bool ok = names && census.name_of;
    for (size_t i = 0; ok && i < profile->functions.count; i++) {
        names[i] = for_people ? profile->functions.items[i].display : profile->functions.items[i].name;
        ok = count_name(&census, i, names[i]);
    }
    for (int detail = 0; ok && detail < 3; detail++)
        ok = lengthen_shared_names(arena, &census, profile, names, for_people, detail);
    tl_arena_free(&scratch);
    return ok ? names : NULL;
}

const char **tl_profile_distinct_names(tl_arena *arena, const tl_profile *profile) {
    return distinct_names(arena, profile, false);
}

const char **tl_profile_display_names(tl_arena *arena, const tl_profile *profile) {
    return distinct_names(arena, profile, true);
}
