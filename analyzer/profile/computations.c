#include "analyzer/profile/computations.h"

#include "base/units.h"
#include "dotnet/fsharp.h"

#define FARTHEST_STEP_NS (250 * (int64_t)TL_NS_PER_MS)

enum {
    NEARBY_STEPS = 16, // On either side.
    DEEPEST_BINDING = 4
};

typedef enum {
    ROLE_OTHER,
    ROLE_MACHINERY,
    ROLE_TRAMPOLINE
} function_role;

// What a stack has of a computation expression.
typedef struct {
    bool is_known;
    uint32_t machinery; // The position of the frame that runs the steps, or TL_NONE.
    uint32_t step;      // The user's frame that it called, or TL_NONE.
} async_stack;

// A sample in a step of the user's.
typedef struct {
    uint32_t thread, frame;
    int64_t time;
} step_seen;

typedef struct {
    tl_arena *scratch;
    tl_profile *profile;
    uint8_t *roles;      // By function.
    async_stack *stacks; // By stack, without those that are added here.
    TL_ARRAY(step_seen) steps;
    tl_intern_table bindings; // A file and a name.
    tl_map binding_by_function;
    tl_map bound_by;       // A step's frame, and the binding of an expression that it starts.
    tl_map charged_stacks; // By stack and step.
    tl_u32_array frames;
} async_charger;

static bool is_own(const tl_profile *profile, uint32_t frame) {
    return tl_frame_is_own(profile, &profile->frames.items[frame]);
}

// A thread that only waits for a computation is in the machinery too, but under the user's call and with no
// trampoline.
static async_stack examine(const async_charger *charger, tl_stack stack) {
    async_stack found = {true, TL_NONE, TL_NONE};
    uint32_t outermost_own = TL_NONE;
    for (uint32_t i = 0; i < stack.depth; i++) {
        function_role role = charger->roles[charger->profile->frames.items[stack.frames[i]].function];
        if (role == ROLE_TRAMPOLINE) return (async_stack){true, i, outermost_own};
        if (role == ROLE_MACHINERY) found = (async_stack){true, i, outermost_own};
        if (!is_own(charger->profile, stack.frames[i])) continue;
        outermost_own = i;
        found.machinery = TL_NONE;
    }
    return found;
}

// TL_NONE on failure.
static uint32_t binding_of(async_charger *charger, uint32_t frame) {
    uint32_t index = charger->profile->frames.items[frame].function;
    uint32_t *binding = tl_map_at(charger->scratch, &charger->binding_by_function, index);
    if (!binding || *binding != TL_NONE) return binding ? *binding : TL_NONE;
    const tl_function *function = &charger->profile->functions.items[index];
    tl_bytes name = tl_binding_of(function);
    const char *key = tl_format(charger->scratch, "%.*s %s", (int)name.size, name.data,
                                function->file ? function->file : "");
    return *binding = key ? tl_intern_string(charger->scratch, &charger->bindings, key) : TL_NONE;
}

// A step that calls the user's function f, as in `let! x = f ()`, starts the expression that is written in f.
static bool note_binding(async_charger *charger, tl_stack stack, uint32_t step) {
    if (step == TL_NONE || !step || !is_own(charger->profile, stack.frames[step - 1])) return true;
    uint32_t callee = binding_of(charger, stack.frames[step - 1]);
    return callee == binding_of(charger, stack.frames[step]) ||
           tl_map_put(charger->scratch, &charger->bound_by, tl_pair(stack.frames[step], callee), 0);
}

static bool note_step(async_charger *charger, const tl_sample *sample) {
    const tl_profile *profile = charger->profile;
    tl_stack stack = tl_profile_stack(profile, sample->stack);
    async_stack *known = &charger->stacks[sample->stack];
    if (!known->is_known) {
        *known = examine(charger, stack);
        if (known->machinery != TL_NONE && !note_binding(charger, stack, known->step)) return false;
    }
    if (known->machinery == TL_NONE || known->step == TL_NONE) return true;
    step_seen seen = {tl_sample_thread(profile, sample), stack.frames[known->step],
                      profile->times.items[sample->first]};
    return TL_PUSH(charger->scratch, &charger->steps, seen);
}

static int compare_steps(const void *left, const void *right) {
    const step_seen *a = left, *b = right;
    if (a->thread != b->thread) return TL_COMPARE(a->thread, b->thread);
    return a->time != b->time ? TL_COMPARE(a->time, b->time) : TL_COMPARE(a->frame, b->frame);
}

static uint64_t distance(const step_seen *step, step_seen from) {
    if (step->thread != from.thread) return UINT64_MAX;
    return (uint64_t)TL_MAX(step->time, from.time) - (uint64_t)TL_MIN(step->time, from.time);
}

// NULL if the thread ran none near that time.
static const step_seen *nearest_step(const async_charger *charger, step_seen from) {
    const step_seen *steps = charger->steps.items;
    size_t low = 0;
    for (size_t high = charger->steps.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_steps(&steps[middle], &from) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == charger->steps.count ||
        (low && distance(&steps[low - 1], from) <= distance(&steps[low], from)))
        low--;
    return distance(&steps[low], from) <= FARTHEST_STEP_NS ? &steps[low] : NULL;
}

// The step that starts the frame's expression, if one ran about as often. Else the frame itself.
static uint32_t binder_nearby(async_charger *charger, const step_seen *around, uint32_t frame) {
    uint32_t binding = binding_of(charger, frame);
    size_t middle = (size_t)(around - charger->steps.items);
    for (size_t i = middle - TL_MIN(middle, NEARBY_STEPS);
         i <= middle + NEARBY_STEPS && i < charger->steps.count; i++) {
        const step_seen *other = &charger->steps.items[i];
        if (distance(other, *around) <= FARTHEST_STEP_NS &&
            tl_map_get(&charger->bound_by, tl_pair(other->frame, binding)) != TL_NONE)
            return other->frame;
    }
    return frame;
}

// On the step's line, in a function that stands for the machinery of all that binding's expressions.
static uint32_t machinery_frame_for(async_charger *charger, uint32_t step) {
    tl_frame frame = charger->profile->frames.items[step];
    tl_function function = charger->profile->functions.items[frame.function];
    tl_bytes binding = tl_binding_of(&function);
    int length = (int)((const char *)binding.data + binding.size - function.name);
    function.name = function.display =
        tl_format(charger->scratch, "[async machinery of %.*s]", length, function.name);
    function.signature = "";
    function.type_length = 0;
    if (!function.name) return TL_NONE;
    return tl_profile_add_frame(charger->profile,
                                (tl_frame){.function = tl_profile_add_function(charger->profile, function),
                                           .line = frame.line,
                                           .file = frame.file,
                                           .approximate = true});
}

static uint32_t stack_under(async_charger *charger, uint32_t original, uint32_t step) {
    uint32_t frame = machinery_frame_for(charger, step), position = charger->stacks[original].machinery + 1;
    tl_stack stack = tl_profile_stack(charger->profile, original);
    if (frame == TL_NONE || !TL_RESERVE(charger->scratch, &charger->frames, stack.depth + 1)) return TL_NONE;
    uint32_t *frames = charger->frames.items;
    memcpy(frames, stack.frames, position * sizeof *frames);
    frames[position] = frame;
    memcpy(frames + position + 1, stack.frames + position, (stack.depth - position) * sizeof *frames);
    return tl_profile_add_stack(charger->profile, frames, stack.depth + 1);
}

static bool charge(async_charger *charger, tl_sample *sample) {
    const tl_profile *profile = charger->profile;
    const async_stack *known = &charger->stacks[sample->stack];
    if (known->machinery == TL_NONE || known->step != TL_NONE) return true;
    const step_seen *nearest =
        nearest_step(charger, (step_seen){.thread = tl_sample_thread(profile, sample),
                                          .time = profile->times.items[sample->first]});
    if (!nearest) return true;
    uint32_t step = nearest->frame;
    for (int depth = 0; depth < DEEPEST_BINDING; depth++) step = binder_nearby(charger, nearest, step);
    uint32_t *stack = tl_map_at(charger->scratch, &charger->charged_stacks, tl_pair(sample->stack, step));
    if (stack && *stack == TL_NONE) *stack = stack_under(charger, sample->stack, step);
    if (!stack || *stack == TL_NONE) return false;
    sample->stack = *stack;
    return tl_ok(charger->scratch->diag);
}

// Whether any function is part of the machinery.
static bool assign_roles(async_charger *charger) {
    bool any = false;
    for (size_t i = 0; i < charger->profile->functions.count; i++) {
        const char *name = charger->profile->functions.items[i].name;
        if (!tl_is_async_machinery(name)) continue;
        charger->roles[i] = tl_is_async_trampoline(name) ? ROLE_TRAMPOLINE : ROLE_MACHINERY;
        any = true;
    }
    return any;
}

bool tl_charge_async_machinery(tl_arena *scratch, tl_profile *profile, size_t first_sample) {
    async_charger charger = {
        .scratch = scratch, .profile = profile, .roles = TL_NEW(scratch, uint8_t, profile->functions.count)};
    if (!charger.roles || !assign_roles(&charger)) return charger.roles != NULL;
    if (!(charger.stacks = TL_NEW(scratch, async_stack, tl_profile_stack_count(profile)))) return false;
    tl_sample *samples = profile->all_samples.items;
    for (size_t i = first_sample; i < profile->all_samples.count; i++)
        if (!note_step(&charger, &samples[i])) return false;
    TL_SORT(&charger.steps, compare_steps);
    for (size_t i = first_sample; charger.steps.count && i < profile->all_samples.count; i++)
        if (!charge(&charger, &samples[i])) return false;
    return true;
}
