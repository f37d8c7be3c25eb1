// The words for findings, which the terminal, JSON, the page and the editor share. When there is no memory,
// the diag holds the error and the text is empty.
#pragma once

#include "model/findings.h"

static inline const char *tl_severity_name(const tl_finding *finding) {
    return finding->is_problem ? "problem" : "note";
}

// What was found, with its figures and its place.
const char *tl_show_finding(tl_arena *arena, const tl_explanation *explanation, const tl_finding *finding);
// The usual remedy; NULL where there is none.
const char *tl_finding_advice(const tl_finding *finding);
// The command that shows the evidence. `inputs` are the paths, as words for a shell.
const char *tl_show_next_command(tl_arena *arena, const tl_finding *finding, const char *inputs);

typedef struct {
    const char *name; // As scripts see it.
    const char *what, *how;
} tl_gap_wording;

const tl_gap_wording *tl_describe_gap(tl_gap gap);
