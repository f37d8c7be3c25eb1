// The unwind rule of code without tables: all that the runtime compiles, and its stubs. The walk follows the
// instructions from an address to a return, and adds up what they do to the stack. So it needs to know
// neither where a method starts nor the runtime's version, and is right in prologs, in epilogs, in methods
// without a frame pointer, and in OSR code, whose epilog also pops the frame that it replaced.
#pragma once

#include "recorder/kernel/unwind/rule.h"

#include <stddef.h>

typedef struct {
    // Returns how many bytes there were.
    size_t (*read)(void *context, uint64_t address, uint8_t *bytes, size_t size);
    void *context;
} tl_code_source;

// TL_RULE_UNKNOWN when no return can be reached.
tl_unwind_rule tl_walk_code(tl_code_source source, uint64_t address, bool follows_call);
