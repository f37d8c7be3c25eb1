// The samples that the recorder took of the process itself. They are read with any other need.
#pragma once

#include "library/catalogue.h"
#include "model/process_samples.h"

// `recording` is as in tl_snapshot. They are empty if it has none, and last until the catalogue is refreshed.
tl_process_samples tl_process_samples_of(const tl_catalogue *catalogue, uint32_t recording);
// Those of the only recording that has any; otherwise none.
tl_process_samples tl_only_process_samples(const tl_catalogue *catalogue);
// Over all recordings. Time in which several ran counts once. False if none has the figures.
bool tl_total_process_usage(const tl_catalogue *catalogue, tl_process_usage *usage);
