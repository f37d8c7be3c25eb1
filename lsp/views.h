// Answers the requests about one document, from the annotations.
#pragma once

#include "lsp/state.h"

// An annotation on the line where it is now.
typedef struct {
    const tl_annotation *annotation;
    const tl_placement *placement;
    uint32_t line;
    size_t order; // Among those of its document, as they were made.
} tl_placed_annotation;

typedef TL_ARRAY(tl_placed_annotation) tl_placed_array;

// Those of the document at `uri`, by line.
bool tl_place_annotations(tl_lsp_server *server, tl_arena *arena, const char *uri, tl_placed_array *placed);

bool tl_lsp_inlay_hints(const tl_lsp_call *call);
bool tl_lsp_code_lenses(const tl_lsp_call *call);
bool tl_lsp_hover(const tl_lsp_call *call);
// For an editor that draws its own heat bars and badges.
bool tl_lsp_marks(const tl_lsp_call *call);
bool tl_lsp_locate(const tl_lsp_call *call);
