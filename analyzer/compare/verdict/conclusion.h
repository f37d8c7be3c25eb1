// From the rows' verdicts to the one for the whole comparison, with its reason.
#pragma once

#include "model/comparison.h"

typedef struct {
    bool whole_counts;   // The whole program's change can decide the verdict.
    bool identical;      // The sides have the very same amounts.
    bool duration;       // A verdict was withheld because the recordings differ in length.
    bool lone_yardstick; // The rest of the program is a single row.
    bool contested;      // Another yardstick would fit nearly as well.
    bool no_yardstick;   // A row changed that had no rest to be measured against.
    double shortfall;    // How many times more data the most doubtful row needs.
} tl_doubts;

// Sets the verdict, summary and advice, and ranks the rows.
bool tl_conclude(tl_arena *arena, const tl_doubts *doubts, tl_comparison *comparison);
