// What a rule is given. Rules run in the order of TL_FINDING_CODES, so a general one can give way to a more
// specific one before it.
#pragma once

#include "analyzer/findings/evidence.h"
#include "analyzer/findings/places.h"
#include "base/saturate.h"

typedef struct {
    tl_arena *arena, *scratch; // The first is for the findings.
    const tl_evidence *evidence;
    tl_explanation *explanation;
    tl_finding_code code;
} tl_rule;

// Each returns false only when the diag holds an error.
#define TL_DECLARE_RULE(code, name) bool tl_check_##name(tl_rule *rule);
TL_FINDING_CODES(TL_DECLARE_RULE)

// Gives the finding the rule's code, and copies its strings.
bool tl_add_finding(tl_rule *rule, tl_finding finding);
// The first that an earlier rule found with that code; NULL if there is none.
const tl_finding *tl_earlier_finding(const tl_rule *rule, tl_finding_code code);
