#include "model/gc.h"

#include "base/units.h"

void tl_warn_of_unreported_allocation(tl_diag *diag, const tl_gc_log *log, const char *name) {
    if (log->unreported_bytes > log->allocated_bytes / 50)
        tl_warn(diag, "ALLOCATIONS_MISSING",
                "in %s the heap grew by about %s more than the allocation events report, so allocation "
                "totals are too low. A heap snapshot or another tracing session may be the cause: record "
                "again without them.",
                name, tl_show_bytes(log->unreported_bytes).text);
}

const char *tl_gc_reason_name(uint32_t reason) {
    static const char *const names[] = {"AllocSmall",        "Induced",
                                        "LowMemory",         "Empty",
                                        "AllocLarge",        "OutOfSpaceSOH",
                                        "OutOfSpaceLOH",     "InducedNotForced",
                                        "Internal",          "InducedLowMemory",
                                        "InducedCompacting", "LowMemoryHost",
                                        "PMFullGC",          "LowMemoryHostBlocking",
                                        "BgcTuningSOH",      "BgcTuningLOH",
                                        "BgcStepping",       "InducedAggressive"};
    return reason < TL_COUNT_OF(names) ? names[reason] : "Unknown";
}

const char *tl_gc_kind_name(tl_gc_kind kind) {
    static const char *const names[] = {"blocking", "background", "foreground"};
    return names[kind];
}
