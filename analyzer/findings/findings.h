// Runs every rule over the evidence, and ranks what they find.
#pragma once

#include "analyzer/findings/evidence.h"

// The findings borrow from the evidence's leaks, and own their other strings.
bool tl_apply_rules(tl_arena *arena, const tl_evidence *evidence, tl_explanation *explanation);
