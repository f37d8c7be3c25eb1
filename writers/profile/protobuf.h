// A protobuf message may be written a field at a time, so no file is ever whole in memory.
#pragma once

#include "base/output.h"

#include <protobuf-c/protobuf-c.h>

enum {
    TL_LONGEST_VARINT = 10,
    TL_WIRE_VARINT = 0,
    TL_WIRE_BYTES = 2
};

// Returns where the number ends.
static inline uint8_t *tl_put_varint(uint8_t *at, uint64_t value) {
    for (; value >= 0x80; value >>= 7) *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    return at;
}

static inline uint8_t *tl_put_tag(uint8_t *at, uint32_t field, unsigned wire_type) {
    return tl_put_varint(at, (uint64_t)field << 3 | wire_type);
}

// The message's own fields, which add to those written before.
void tl_write_message(tl_output *out, const ProtobufCMessage *message);
// The message as one field of an enclosing one.
void tl_write_message_field(tl_output *out, uint32_t field, const ProtobufCMessage *message);

// protobuf-c declares strings writable, but packing only reads them.
static inline char *tl_proto_string(const char *text) {
    return (char *)text;
}
