// The steps of the page's reference paths. Paths that begin alike share theirs, which keeps the page small.
#pragma once

#include "model/heap_results.h"
#include "writers/html/page.h"

typedef struct {
    tl_intern_table steps, fields;
    tl_intern_table type_keys;
    TL_ARRAY(const tl_heap_type *) types; // In the order of `type_keys`. NULL stands for steps left out.
} tl_page_steps;

// The index of the path's last step; TL_NONE when there is no memory. The path must have a step.
uint32_t tl_page_add_steps(tl_page *page, tl_page_steps *steps, const tl_reference_path *path);
// The members `steps` and `names`.
void tl_page_write_steps(tl_page *page, const tl_page_steps *steps);
