#include "model/capture.h"

#include "base/units.h"

#include <math.h>

// Process ids repeat across machines and boots, but then the monotonic clock started at another time.
// The allowance is for corrections of the wall clock between two captures.
bool tl_same_process(const tl_capture *a, const tl_capture *b) {
    double a_boot = (double)a->start_unix_ns - (double)a->start_clock_ns;
    double b_boot = (double)b->start_unix_ns - (double)b->start_clock_ns;
    return a->process_id == b->process_id && a->pointer_size == b->pointer_size &&
           fabs(a_boot - b_boot) < 60.0 * TL_NS_PER_SECOND;
}

bool tl_same_session(const tl_capture *a, const tl_capture *b) {
    return a->process_id == b->process_id && a->start_clock_ns == b->start_clock_ns &&
           a->start_unix_ns == b->start_unix_ns && a->format_version == b->format_version;
}
