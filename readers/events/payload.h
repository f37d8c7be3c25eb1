// An event's payload as named values.
#pragma once

#include "readers/events/layout.h"

// The field that holds, as bytes, whatever could not be decoded.
#define TL_UNDECODED_FIELD "_bytes"

typedef enum {
    TL_PAYLOAD_DECODED,
    TL_PAYLOAD_UNDESCRIBED, // Wholly, or after the fields that are known.
    TL_PAYLOAD_MISFIT,      // It contradicts its layout, so none of it is decoded.
    TL_PAYLOAD_NO_MEMORY,
} tl_payload_result;

// Replaces `values`, which point into the payload and the layout.
tl_payload_result tl_decode_payload(tl_arena *arena, const tl_event_layout *layout, tl_bytes payload,
                                    tl_value_array *values);
