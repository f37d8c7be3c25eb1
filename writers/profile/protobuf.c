#include "writers/profile/protobuf.h"

typedef struct {
    ProtobufCBuffer base;
    tl_output *out;
} output_buffer;

static void append(ProtobufCBuffer *buffer, size_t size, const uint8_t *bytes) {
    tl_write(((output_buffer *)buffer)->out, bytes, size);
}

static void write_sized(tl_output *out, const ProtobufCMessage *message, size_t size) {
    if (size <= (size_t)(out->end - out->at))
        out->at += protobuf_c_message_pack(message, out->at);
    else
        protobuf_c_message_pack_to_buffer(message, &(output_buffer){{append}, out}.base);
}

void tl_write_message(tl_output *out, const ProtobufCMessage *message) {
    write_sized(out, message, protobuf_c_message_get_packed_size(message));
}

void tl_write_message_field(tl_output *out, uint32_t field, const ProtobufCMessage *message) {
    size_t size = protobuf_c_message_get_packed_size(message);
    uint8_t head[2 * TL_LONGEST_VARINT];
    tl_write(out, head, (size_t)(tl_put_varint(tl_put_tag(head, field, TL_WIRE_BYTES), size) - head));
    write_sized(out, message, size);
}
