// Puts results into the words that an editor shows beside the source.
#pragma once

#include "model/annotations.h"
#include "model/calls.h"
#include "model/findings.h"
#include "model/lines.h"

typedef struct {
    const tl_profile *profile;
    const tl_line_totals *lines;
    // These two are empty for any but the main metric, whose functions alone are annotated.
    tl_totals functions;
    tl_call_totals calls;
    bool is_main;
} tl_profile_figures;

bool tl_annotate_profile(tl_annotations *annotations, const tl_profile_figures *figures);
bool tl_annotate_leaks(tl_annotations *annotations, const tl_leak_report *report);
bool tl_annotate_findings(tl_annotations *annotations, const tl_explanation *explanation);
