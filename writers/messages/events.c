// Messages about listing events.
#include "writers/messages/wording.h"

TL_ERROR(no_events, NO_DATA,
         "{file} holds no events, as a .gcdump or a pprof file has none. Try `tracelift heap` or `top`.");
TL_WARNING(no_event_matches, NO_MATCH, "no event matches. `tracelift events --count` lists what there is.");
