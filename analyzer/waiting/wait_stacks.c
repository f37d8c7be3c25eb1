#include "analyzer/waiting/wait_stacks.h"

#include "dotnet/waits.h"
#include "model/frame_marks.h"

tl_wait_judge tl_new_wait_judge(tl_arena *scratch, tl_profile *profile, const tl_trace *trace) {
    tl_wait_judge judge = {.scratch = scratch, .profile = profile};
    TL_EACH(const tl_module, module, &trace->modules) judge.has_host |= tl_is_hosting_module(module->path);
    return judge;
}

static bool is_code(tl_category category) {
    return tl_category_is_managed(category) || tl_category_is_job(category);
}

static bool is_callers(tl_category category) {
    return category == TL_CATEGORY_OWN || category == TL_CATEGORY_PACKAGE;
}

// The position of the innermost frame whose category passes; the depth if there is none.
static uint32_t find_frame(const tl_profile *profile, tl_stack stack, bool (*passes)(tl_category)) {
    uint32_t at = 0;
    while (at < stack.depth && !passes(tl_function_of(profile, stack.frames[at])->category)) at++;
    return at;
}

static uint32_t stack_from(tl_profile *profile, tl_stack stack, uint32_t leaf) {
    return leaf < stack.depth ? tl_profile_add_stack(profile, stack.frames + leaf, stack.depth - leaf)
                              : TL_NONE;
}

// What a function on the stack says about a wait. These are bits.
enum {
    IS_KNOWN = 1,
    WAITS_FOR_WORK = 2,
    WORKS_FOR_RUNTIME = 4,
    IS_WORKER_LOOP = 8,
    MAY_RUN_OTHER_CODE = 16
};

static uint8_t signs_of(const tl_function *function) {
    const char *name = function->name;
    uint8_t signs = IS_KNOWN;
    if (tl_waits_for_work(name)) signs |= WAITS_FOR_WORK;
    if (tl_initialises_statics(name) || tl_category_is_job(function->category)) signs |= WORKS_FOR_RUNTIME;
    if (tl_is_worker_loop(name)) signs |= IS_WORKER_LOOP;
    if (tl_runs_work_items(name) || strcmp(name, TL_CUT_FRAME) == 0 || strcmp(name, TL_UNKNOWN_FRAME) == 0)
        signs |= MAY_RUN_OTHER_CODE;
    return signs;
}

// Those of the frames from `first` up to `end`, together.
static unsigned gather_signs(const tl_wait_judge *judge, tl_stack stack, uint32_t first, uint32_t end) {
    unsigned all = 0;
    for (uint32_t i = first; i < end; i++) {
        uint32_t function = judge->profile->frames.items[stack.frames[i]].function;
        uint8_t *signs = &judge->signs.items[function];
        if (!*signs) *signs = signs_of(&judge->profile->functions.items[function]);
        all |= *signs;
    }
    return all;
}

static void read_framework_frames(const tl_wait_judge *judge, tl_stack stack, uint32_t caller,
                                  tl_wait_stack *wait) {
    unsigned inner = gather_signs(judge, stack, 0, caller),
             all = inner | gather_signs(judge, stack, caller, stack.depth);
    wait->is_parked = inner & WAITS_FOR_WORK;
    wait->is_for_runtime = inner & WORKS_FOR_RUNTIME;
    wait->is_of_pool = all & IS_WORKER_LOOP;
    wait->has_only_framework = caller == stack.depth && !(all & MAY_RUN_OTHER_CODE);
}

static tl_wait_stack judge_stack(const tl_wait_judge *judge, tl_stack stack) {
    tl_profile *profile = judge->profile;
    uint32_t call = find_frame(profile, stack, is_code), caller = find_frame(profile, stack, is_callers);
    tl_wait_stack wait = {.is_judged = true, .to_call = stack_from(profile, stack, call)};
    read_framework_frames(judge, stack, caller, &wait);
    wait.to_caller = caller < stack.depth ? stack_from(profile, stack, caller) : wait.to_call;
    if (caller == stack.depth) return wait;
    wait.is_parked |= judge->has_host && tl_awaits_main(tl_function_of(profile, stack.frames[caller])->name);
    while (caller > call && tl_function_of(profile, stack.frames[caller - 1])->category == TL_CATEGORY_NONE)
        caller--;
    if (caller) wait.call = tl_function_of(profile, stack.frames[caller - 1])->display;
    return wait;
}

const tl_wait_stack *tl_judge_wait(tl_wait_judge *judge, uint32_t stack) {
    while (judge->by_stack.count <= stack)
        if (!TL_PUSH(judge->scratch, &judge->by_stack, (tl_wait_stack){0})) return NULL;
    while (judge->signs.count < judge->profile->functions.count)
        if (!TL_PUSH(judge->scratch, &judge->signs, 0)) return NULL;
    tl_wait_stack *wait = &judge->by_stack.items[stack];
    if (!wait->is_judged) *wait = judge_stack(judge, tl_profile_stack(judge->profile, stack));
    return tl_ok(judge->scratch->diag) ? wait : NULL;
}
