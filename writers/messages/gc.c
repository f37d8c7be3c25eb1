// Messages about garbage collection and allocation.
#include "writers/messages/wording.h"

TL_WARNING(allocations_missing, ALLOCATIONS_MISSING,
           "in {file} the heap grew by about {bytes:bytes} more than the allocation events report, so "
           "allocation totals are too low. A heap snapshot or another tracing session may be the cause: "
           "record again without them.");
