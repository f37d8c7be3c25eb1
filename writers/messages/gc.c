// Messages about garbage collection and allocation.
#include "writers/messages/wording.h"

TL_WARNING(allocations_missing, ALLOCATIONS_MISSING,
           "in {file} the heap grew by about {bytes:bytes} more than the allocation events report, so "
           "allocation totals are too low. A heap snapshot or another tracing session may be the cause: "
           "record again without them.");
TL_WARNING(
    snapshot_pauses, SNAPSHOT_PAUSES,
    "heap snapshots caused {count:count} further collection{count:s} and {pause:duration} of pauses, which "
    "are listed apart.");
TL_WARNING(
    only_snapshots, NO_GC_EVENTS,
    "{input} has only heap snapshots, so the collections and allocations between them are not known. To get "
    "them, use `tracelift record`.");
TL_WARNING(
    no_gc_events, NO_GC_EVENTS,
    "{input} has no GC events: no collection ran, or they were not recorded. To get them, use `tracelift "
    "record`, or `dotnet-trace collect --providers Microsoft-Windows-DotNETRuntime:0x1:4`.");
TL_ERROR(gc_of_pprof, NO_DATA, "{input} is a pprof profile, which has no collections. Give the trace.");
TL_ERROR(gc_of_gcdump, NO_DATA, "{input} is a heap snapshot, not a trace. Read it with `tracelift heap`.");
