// Finds the part of a program that did not change, so that the other parts can be measured against it.
//
// The machine's speed, the length of a recording and the work done multiply every row by one factor. The
// total would be a poor yardstick for that: a function that slows down is part of it, so that the shares of
// all the others fall.
#pragma once

#include "analyzer/compare/measurements.h"

// `members` has a flag for each row and for the pool. On entry it marks those that may belong, which must not
// overlap; afterwards those that do. `whole` compares the totals, or is NULL when they mean nothing.
bool tl_choose_yardstick(tl_arena *arena, const tl_measurements *table, const tl_contrast *whole,
                         bool *members);
