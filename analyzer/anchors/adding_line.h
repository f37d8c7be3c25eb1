// Chooses the line of the user's that makes a leak grow.
#pragma once

#include "analyzer/anchors/anchors.h"

// What the user's code does with the fields on a leak's path. A zeroed one has seen nothing.
typedef struct {
    tl_source_line best;
    int rank;
} tl_adding_line;

// Weighs one module's uses of a field. `built` are the lines that build the leak's element, and may be empty.
void tl_weigh_field_uses(const tl_own_module *module, const tl_field_uses *uses,
                         const tl_source_line_array *built, tl_adding_line *choice);
// Whether the choice is better than a line that only builds the element.
bool tl_is_adding_line(const tl_adding_line *choice);
// Whether its method also builds the element.
bool tl_adds_element(const tl_adding_line *choice);
