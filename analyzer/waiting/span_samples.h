// Turns spans of waiting into a profile's samples.
#pragma once

#include "analyzer/waiting/spans.h"

// The time that threads were blocked, but not parked. A stack ends at the code that asked for the wait, and
// the label is what it called.
bool tl_add_blocked_time(tl_part_builder *builder);
// All the time off a processor, among the kernel's samples that the part already has.
bool tl_add_off_cpu_time(tl_part_builder *builder);
