#include "model/gc.h"

void tl_warn_of_unreported_allocation(tl_diag *diag, const tl_gc_log *log, const char *name) {
    if (log->unreported_bytes > log->allocated_bytes / 50)
        TL_WARN(diag, allocations_missing, name, log->unreported_bytes);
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
