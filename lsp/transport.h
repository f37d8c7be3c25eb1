// The protocol's framing: each message is JSON after a header that gives its length.
#pragma once

#include "base/cursor.h"
#include "writers/text/json.h"

// Set `arena` and `descriptor`.
typedef struct {
    tl_arena *arena;
    int descriptor;
    tl_byte_array buffer;
    size_t consumed;
} tl_lsp_input;

typedef enum {
    TL_LSP_MESSAGE,
    TL_LSP_BAD_HEADER, // It has been skipped.
    TL_LSP_QUIET,      // No whole message came in time.
    TL_LSP_END,
} tl_lsp_event;

// The body is valid until the next call.
tl_lsp_event tl_lsp_receive(tl_lsp_input *input, int wait_ms, tl_bytes *body);

// A message that is being written. It must not move.
typedef struct {
    tl_byte_array bytes;
    tl_json json;
} tl_lsp_message;

// Begins the object and writes "jsonrpc". False when there is no memory.
bool tl_lsp_begin_message(tl_arena *arena, tl_lsp_message *message);
// Ends the object, and sends it unless its arena's diag holds an error.
void tl_lsp_send(tl_output *out, tl_lsp_message *message);
