// The types that keep growing, each with the path on which it grew.
#pragma once

#include "analyzer/leaks/growth.h"

// `latest_bytes` is the last step's gain.
tl_confidence tl_confidence_of(uint32_t streak, int64_t latest_bytes);
// Fills the report's suspects and groups. It must have its leaks.
bool tl_find_suspects(tl_arena *arena, const tl_growth *growth, tl_leak_report *report);
