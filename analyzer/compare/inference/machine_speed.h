// Takes the machine's speed out of amounts of time, by analysis of covariance.
//
// The recorder times a fixed piece of work while the program runs. How closely the program follows that probe
// is learnt from recordings of the same side, so a change between the sides plays no part in it.
#pragma once

#include "analyzer/compare/inference/statistics.h"

// Scales the design's divisors by the speed that each recording had, if that narrows the interval of the
// amounts at `alpha`. The base side's amounts stay as they are. `probes` are per recording: the probe's time,
// or 0 if it is not known. False when there is no memory.
bool tl_allow_for_speed(tl_arena *arena, tl_design *design, const double *amounts, const double *probes,
                        double alpha);
