#include "model/kernel_samples.h"

#include "base/units.h"

#include <stdlib.h>

// A session may have to wait for a long collection before it starts.
static const int64_t LATEST_START_NS = INT64_C(30) * TL_NS_PER_SECOND;

static tl_trace *find_companion(const tl_trace_array *traces, const tl_trace *sampled) {
    tl_trace *nearest = NULL;
    int64_t least = LATEST_START_NS;
    TL_EACH(tl_trace *, trace, traces) {
        int64_t distance = llabs((*trace)->capture.start_clock_ns - sampled->capture.start_clock_ns);
        if ((*trace)->samples || (*trace)->has_heap_walk || (*trace)->kernel || (*trace)->is_sample_file ||
            distance >= least || !tl_same_process(&(*trace)->capture, &sampled->capture))
            continue;
        nearest = *trace;
        least = distance;
    }
    return nearest;
}

void tl_join_kernel_samples(const tl_trace_array *traces) {
    TL_EACH(tl_trace *, each, traces) {
        tl_trace *sampled = *each;
        tl_trace *companion = sampled->is_sample_file ? find_companion(traces, sampled) : NULL;
        if (!companion) continue;
        tl_capture *capture = &companion->capture;
        int64_t end =
            sampled->capture.start_clock_ns + sampled->capture.duration_ns - capture->start_clock_ns;
        capture->duration_ns = TL_MAX(capture->duration_ns, end);
        companion->kernel = sampled->kernel;
        companion->samples = sampled->samples;
        sampled->kernel = NULL;
        sampled->samples = 0;
    }
}
