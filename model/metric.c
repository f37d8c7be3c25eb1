#include "model/metric.h"

#define ROW(id, name, ...) [TL_METRIC_##id] = {#name, __VA_ARGS__},

const tl_metric_info *tl_metric_describe(tl_metric metric) {
    static const tl_metric_info metrics[] = {[TL_METRIC_RETAINED] = {"retained", "Retained", TL_IN_BYTES,
                                                                     "sample", "inuse_objects", "inuse_space",
                                                                     .states = TL_IN_ANY_STATE},
                                             TL_TRACE_METRICS(ROW)};
    return &metrics[metric];
}
