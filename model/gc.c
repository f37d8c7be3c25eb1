#include "model/gc.h"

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

const char *tl_heap_area_name(size_t area) {
    static const char *const names[TL_HEAP_AREAS] = {"gen0", "gen1", "gen2", "loh", "poh"};
    return names[area];
}
