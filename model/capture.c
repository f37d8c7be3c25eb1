#include "model/capture.h"

bool tl_same_session(const tl_capture *a, const tl_capture *b) {
    return a->process_id == b->process_id && a->start_clock_ns == b->start_clock_ns &&
           a->start_unix_ns == b->start_unix_ns && a->format_version == b->format_version;
}
