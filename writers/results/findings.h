#pragma once

#include "model/findings.h"
#include "writers/text/printer.h"

typedef struct {
    const tl_explanation *explanation;
    tl_string_array paths; // The inputs, for the commands that show the evidence.
} tl_findings_view;

// With TL_FORMAT_OWN, a line for each finding that has a place, as a compiler would print it.
void tl_write_explanation(const tl_printer *printer, const tl_findings_view *view);
// For other results to include: the member "findings", and as text the problems other than leaks.
void tl_json_findings(tl_arena *arena, tl_json *json, const tl_findings_view *view);
void tl_write_problems(const tl_printer *printer, const tl_findings_view *view);
