#include "readers/input/json.h"

#include "base/encoding.h"

#include <errno.h>
#include <jansson.h>

typedef struct {
    tl_cursor rest;
    bool out_of_memory;
} json_source;

// Jansson reports a failed allocation as bad syntax, or drops a character and goes on. Only errno tells, and
// reading a number clears that: so look after every byte.
static size_t supply(void *buffer, size_t capacity, void *context) {
    json_source *source = context;
    source->out_of_memory |= errno == ENOMEM;
    if (source->out_of_memory || !capacity || !tl_left(&source->rest)) return 0;
    *(uint8_t *)buffer = tl_read_u8(&source->rest);
    return 1;
}

// An allocation that succeeds in the end may set errno too, so a first sign is not believed.
static json_t *parse_utf8(tl_diag *diag, tl_bytes text) {
    for (int attempt = 0; attempt < 2; attempt++) {
        json_source source = {.rest = tl_cursor_of(text.data, text.size)};
        errno = 0;
        json_t *parsed = json_load_callback(supply, &source, 0, NULL);
        if (!source.out_of_memory && errno != ENOMEM) return parsed;
        json_decref(parsed);
    }
    tl_out_of_memory(diag);
    return NULL;
}

json_t *tl_parse_json(tl_diag *diag, tl_bytes text) {
    tl_arena scratch = tl_arena_new(diag);
    json_t *parsed = tl_decode_text_file(&scratch, text, &text) ? parse_utf8(diag, text) : NULL;
    tl_arena_free(&scratch);
    return parsed;
}
