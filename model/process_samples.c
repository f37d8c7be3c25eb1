#include "model/process_samples.h"

bool tl_usage_of_process(const tl_process_samples *samples, tl_process_usage *usage) {
    const tl_process_sample *first = NULL, *last = NULL;
    TL_EACH(const tl_process_sample, sample, samples) {
        if (sample->user_ns < 0 || sample->system_ns < 0) continue;
        if (!first) first = sample;
        last = sample;
    }
    if (!first || last->clock_ns == first->clock_ns) return false;
    *usage = (tl_process_usage){last->clock_ns - first->clock_ns, TL_MAX(last->user_ns - first->user_ns, 0),
                                TL_MAX(last->system_ns - first->system_ns, 0),
                                first->throttled_ns < 0 || last->throttled_ns < 0
                                    ? -1
                                    : TL_MAX(last->throttled_ns - first->throttled_ns, 0)};
    return true;
}

// Speeds add up over time, so the mean is harmonic. A probe that was interrupted then counts for little.
double tl_mean_probe(const tl_process_samples *samples) {
    double count = 0, speeds = 0;
    TL_EACH(const tl_process_sample, sample, samples) {
        if (sample->probe_ns <= 0) continue;
        count++;
        speeds += 1 / (double)sample->probe_ns;
    }
    return count > 0 ? count / speeds : 0;
}
