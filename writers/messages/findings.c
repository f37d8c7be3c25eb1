#include "writers/messages/wording.h"

TL_ERROR(nothing_to_check, NO_DATA,
         "{input} has no samples, no events and fewer than two heap snapshots, so --fail-on has nothing to "
         "judge. Record with `tracelift record`.");
