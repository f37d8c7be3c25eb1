#include "lsp/transport.h"

#include "base/os/file.h"
#include "base/os/strings.h"

#include <ctype.h>

enum {
    READ_SIZE = 64 << 10,
    LONGEST_HEADER = 8 << 10,
    LONGEST_BODY = 256 << 20
};

static const char HEADER_END[] = "\r\n\r\n", LENGTH_FIELD[] = "content-length:";

static bool is_length_field(const uint8_t *at) {
    for (size_t i = 0; LENGTH_FIELD[i]; i++)
        if (tolower(at[i]) != LENGTH_FIELD[i]) return false;
    return true;
}

// The field is looked for anywhere, which also finds the next message after one whose length was too short.
static const uint8_t *find_length_value(tl_bytes header) {
    const uint8_t *value = NULL;
    for (size_t at = 0; at + strlen(LENGTH_FIELD) <= header.size; at++)
        if (is_length_field(header.data + at)) value = header.data + at + strlen(LENGTH_FIELD);
    return value;
}

// The header ends with a line break, which stops every loop here.
static bool read_length(tl_bytes header, size_t *length) {
    const uint8_t *at = find_length_value(header);
    if (!at) return false;
    while (*at == ' ') at++;
    if (!isdigit(*at)) return false;
    for (*length = 0; isdigit(*at) && *length <= LONGEST_BODY; at++)
        *length = *length * 10 + (size_t)(*at - '0');
    while (*at == ' ') at++;
    return *at == '\r' && *length <= LONGEST_BODY;
}

static tl_lsp_event take_message(tl_lsp_input *input, tl_bytes *body) {
    size_t available = input->buffer.count - input->consumed, length = 0;
    if (!available) return TL_LSP_QUIET;
    const uint8_t *start = input->buffer.items + input->consumed;
    const uint8_t *end = tl_find_bytes(start, available, HEADER_END, strlen(HEADER_END));
    if (!end) {
        // What is too long for a header is noise, though its end may be the start of one.
        if (available > LONGEST_HEADER) input->consumed += available - LONGEST_HEADER;
        return TL_LSP_QUIET;
    }
    tl_bytes header = {start, (size_t)(end - start) + strlen(HEADER_END)};
    if (!read_length(header, &length)) {
        input->consumed += header.size;
        return TL_LSP_BAD_HEADER;
    }
    if (length > available - header.size) return TL_LSP_QUIET;
    *body = (tl_bytes){start + header.size, length};
    input->consumed += header.size + length;
    return TL_LSP_MESSAGE;
}

static bool read_more(tl_lsp_input *input) {
    tl_byte_array *buffer = &input->buffer;
    buffer->count -= input->consumed;
    if (input->consumed) memmove(buffer->items, buffer->items + input->consumed, buffer->count);
    input->consumed = 0;
    if (!TL_RESERVE(input->arena, buffer, READ_SIZE)) return false;
    int64_t size = tl_os_read(input->descriptor, buffer->items + buffer->count, READ_SIZE);
    if (size > 0) buffer->count += (size_t)size;
    return size > 0;
}

tl_lsp_event tl_lsp_receive(tl_lsp_input *input, int wait_ms, tl_bytes *body) {
    for (;;) {
        tl_lsp_event event = take_message(input, body);
        if (event != TL_LSP_QUIET || !tl_os_wait_for_input(input->descriptor, wait_ms)) return event;
        if (!read_more(input)) return TL_LSP_END;
    }
}

bool tl_lsp_begin_message(tl_arena *arena, tl_lsp_message *message) {
    *message = (tl_lsp_message){0};
    if (!(message->json.out = tl_output_to_memory(arena, &message->bytes))) return false;
    tl_json_begin_object(&message->json, NULL);
    tl_json_string(&message->json, "jsonrpc", "2.0");
    return true;
}

void tl_lsp_send(tl_output *out, tl_lsp_message *message) {
    tl_json_end_object(&message->json);
    if (!tl_output_close(message->json.out)) return;
    tl_print(out, "Content-Length: %zu%s", message->bytes.count, HEADER_END);
    tl_write(out, message->bytes.items, message->bytes.count);
    tl_output_flush(out);
}
