// Bounds what a flight recording holds beside its segments: heap snapshots, and the samples of the process.
#pragma once

#include "recorder/recording/recording.h"

enum {
    TL_MOST_KEPT_SNAPSHOTS = 8
};

// Which of at least two snapshots, taken at these times in order, is missed least. It is never the latest,
// and the first only if there are no others. So the gaps between those that stay grow with their age.
size_t tl_least_missed_snapshot(const int64_t *times, size_t count);
// `most_bytes` is 0 for no bound. The latest snapshot always stays.
bool tl_thin_snapshots(const tl_recording *recording, int64_t most_bytes);
// Drops those before `start`, except the ones that belong to a snapshot. Nobody else may add any meanwhile.
bool tl_trim_process_samples(const tl_recording *recording, int64_t start);
