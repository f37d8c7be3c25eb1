// An event script is a list of events in a form that survives mutation. It becomes a valid nettrace file, so
// that the fuzzer's effort goes into payloads and their order instead of into framing.
//
// A byte of options, then events between separators, each: provider, id (2 bytes), version, thread, the time
// since the last event (2 bytes and a shift), the stack's depth, its addresses (8 bytes each), and the
// payload. An event of a custom provider starts its payload with the size (2 bytes) of its field
// descriptions, and those.
#pragma once

#include "base/output.h"
#include "model/capture.h"

enum {
    SCRIPT_32_BIT = 1, // The options.
    SCRIPT_CUT_OFF = 2,
    SCRIPT_SEQUENCE_POINT = TL_PROVIDER_EVENTPIPE + 1, // In place of a provider.
    SCRIPT_LOST_EVENT,
    SCRIPT_KINDS
};

typedef struct {
    uint8_t provider, version, thread, depth;
    uint16_t id;
    int64_t delay_ns;
    const uint64_t *stack;
    tl_bytes fields, payload;
} script_event;

// The low `size` bytes of the value.
static inline void put_number(tl_output *out, uint64_t value, size_t size) {
    tl_write(out, &value, size);
}
void put_utf16(tl_output *out, const char *ascii);

void script_add(tl_output *script, script_event event);
tl_bytes script_to_nettrace(tl_arena *arena, tl_bytes script);
// An output that gathers bytes, and what it gathered. Both abort when there is no memory.
tl_output *gather(tl_arena *arena, tl_byte_array *bytes);
tl_bytes gathered(tl_output *out, const tl_byte_array *bytes);
