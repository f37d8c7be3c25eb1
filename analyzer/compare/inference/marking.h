// Marks a part's observations as changed, which takes them out of the reference.
#pragma once

#include "analyzer/compare/inference/study.h"

// Inlining, extracting or renaming a function moves time between it and its caller. So this also marks
// what the part's time would look like after that: the caller's own time, and the caller's calls of the
// part's callees. The net change of what is marked is then zero for such an edit.
// Both leave the study's sums up to date.
bool tl_mark_with_caller(tl_study *study, tl_program_part part);
void tl_mark_part(tl_study *study, tl_program_part part);
// Whether most of the part's change is gone once the same time is counted in. Frames also come and go with
// what the JIT inlines and turns into jumps. A failure sticks in the arena's diag.
bool tl_has_only_moved(const tl_study *study, tl_program_part part);
