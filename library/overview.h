// What the catalogue holds, and how far it can be trusted.
#pragma once

#include "library/catalogue.h"
#include "model/overview.h"

enum {
    TL_NEEDS_OF_OVERVIEW = TL_NEED_WALK_EVENTS | TL_NEED_SNAPSHOTS
};

bool tl_query_overview(tl_catalogue *catalogue, tl_arena *arena, tl_overview *overview);
