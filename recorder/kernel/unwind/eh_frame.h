// The unwind rule of native code, from its file's .eh_frame.
#pragma once

#include "recorder/kernel/unwind/rule.h"

#include <elfutils/libdw.h>

// `address` is as linked. TL_RULE_UNKNOWN when there is no entry, or one that needs other registers.
tl_unwind_rule tl_eh_frame_rule(Dwarf_CFI *table, uint64_t address);
