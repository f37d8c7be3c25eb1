#include "analyzer/findings/findings.h"

#include "analyzer/findings/rule.h"

static void keep(tl_arena *arena, const char **text) {
    if (*text) *text = tl_copy_string(arena, *text);
}

bool tl_add_finding(tl_rule *rule, tl_finding finding) {
    const char **texts[] = {&finding.place.function, &finding.place.display, &finding.place.file,
                            &finding.subject, &finding.detail};
    for (size_t i = 0; i < TL_COUNT_OF(texts); i++) keep(rule->arena, texts[i]);
    finding.code = rule->code;
    return tl_ok(rule->arena->diag) && TL_PUSH(rule->arena, &rule->explanation->findings, finding);
}

const tl_finding *tl_earlier_finding(const tl_rule *rule, tl_finding_code code) {
    TL_EACH(const tl_finding, finding, &rule->explanation->findings) {
        if (finding->code == code) return finding;
    }
    return NULL;
}

static bool matters_more(const tl_finding *a, const tl_finding *b) {
    return a->is_problem != b->is_problem ? a->is_problem : a->cost > b->cost;
}

// An insertion sort, because equal findings keep the order of their rules.
static void rank(tl_finding *findings, size_t count) {
    for (size_t i = 1; i < count; i++) {
        tl_finding finding = findings[i];
        size_t at = i;
        for (; at && matters_more(&finding, &findings[at - 1]); at--) findings[at] = findings[at - 1];
        findings[at] = finding;
    }
}

bool tl_apply_rules(tl_arena *arena, const tl_evidence *evidence, tl_explanation *explanation) {
#define RULE_ADDRESS(code, name) tl_check_##name,
    static bool (*const checks[])(tl_rule *) = {TL_FINDING_CODES(RULE_ADDRESS)};
    bool ok = true;
    for (size_t code = 0; ok && code < TL_COUNT_OF(checks); code++) {
        tl_arena scratch = tl_arena_new(arena->diag);
        ok = checks[code](&(tl_rule){arena, &scratch, evidence, explanation, (tl_finding_code)code});
        tl_arena_free(&scratch);
    }
    rank(explanation->findings.items, explanation->findings.count);
    return ok;
}
