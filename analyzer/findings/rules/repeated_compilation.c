// Code is generated and compiled again and again, as for a compiled regular expression that is not kept.
// Such methods have the same size, and the same name but for a number. Start-up makes look-alikes too, but in
// a few bursts.
#include "analyzer/findings/rule.h"
#include "base/text.h"
#include "dotnet/costly_calls.h"

enum {
    BURST = 100 * TL_NS_PER_MS,
    FEWEST_BURSTS = 15,
    FEWEST_COPIES = 30
};
static const double PROBLEM_SHARE = 0.01;

typedef struct {
    int64_t count, time, bursts, latest_burst, start;
    const char *name;
} look_alikes;

typedef struct {
    tl_arena *arena;
    tl_intern_table keys;
    TL_ARRAY(look_alikes) groups;
    tl_text key;
} grouping;

static bool add_compilation(grouping *self, const tl_compilation *compilation, const tl_code_range *code) {
    self->key.count = 0;
    tl_text_add_string(self->arena, &self->key, tl_show_count(code->size).text);
    for (const char *at = code->name; *at; at++)
        if (*at < '0' || *at > '9') tl_text_add(self->arena, &self->key, at, 1);
    uint32_t index = tl_intern_string(self->arena, &self->keys, tl_text_string(&self->key));
    if (index == self->groups.count)
        (void)TL_PUSH(self->arena, &self->groups,
                      (look_alikes){.start = compilation->start, .name = code->name});
    if (!tl_ok(self->arena->diag)) return false;
    look_alikes *group = &self->groups.items[index];
    int64_t burst = compilation->start / BURST;
    group->bursts += !group->count++ || burst != group->latest_burst;
    group->latest_burst = burst;
    group->time = tl_add_saturating(group->time, code->time - compilation->start);
    return true;
}

static bool group_compilations(grouping *self, const tl_evidence *evidence) {
    TL_EACH(tl_trace *const, trace, &evidence->traces) {
        TL_EACH(const tl_compilation, compilation, &(*trace)->compilations) {
            const tl_code_range *code = &(*trace)->code.items[compilation->code];
            bool is_generated = code->name && tl_is_generated_method(code->flags, code->name);
            if (is_generated && !add_compilation(self, compilation, code)) return false;
        }
    }
    return true;
}

static bool generates_code(const tl_function *function) {
    return tl_generates_code(function->name);
}

static bool compiles_regex(const tl_function *function) {
    return tl_compiles_regex(function->name);
}

static bool is_jit(const tl_function *function) {
    return function->category == TL_CATEGORY_JIT;
}

// The line that generates the code is the one to change. The one that first calls it is the next best.
// Start-up generates much else, so what came before the first of these methods does not count.
static bool find_generator(tl_rule *rule, const look_alikes *group, tl_finding_place *place) {
    bool (*const callees[])(const tl_function *) = {
        tl_is_compiled_regex(group->name) ? compiles_regex : generates_code, is_jit};
    for (size_t i = 0; i < TL_COUNT_OF(callees) && !place->function; i++) {
        tl_charged_places places;
        tl_sample_choice choice = {.takes_callee = callees[i], .from = group->start};
        if (!tl_charge_places(rule->scratch, rule->evidence->cpu, choice, &places)) return false;
        *place = tl_heaviest_own_place(&places, 0.5).place;
    }
    return true;
}

// `count` methods like `subject` took `amount` to compile.
bool tl_check_repeated_compilation(tl_rule *rule) {
    grouping self = {.arena = rule->scratch};
    tl_finding finding = {0};
    const look_alikes *dearest = NULL;
    if (!group_compilations(&self, rule->evidence)) return false;
    TL_EACH(const look_alikes, group, &self.groups) {
        if (group->count < FEWEST_COPIES || group->bursts < FEWEST_BURSTS) continue;
        finding.count += group->count;
        finding.amount = tl_add_saturating(finding.amount, group->time);
        if (!dearest || group->time > dearest->time) dearest = group;
    }
    if (!dearest) return true;
    finding.subject = dearest->name;
    finding.cost = tl_share_of_time(rule->evidence, finding.amount);
    finding.is_problem = finding.cost >= PROBLEM_SHARE;
    return find_generator(rule, dearest, &finding.place) && tl_add_finding(rule, finding);
}
