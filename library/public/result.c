#include "library/public/result.h"

#include "readers/input/json.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>

struct tracelift_result {
    tl_error_code error;
    char message[TL_MESSAGE_SIZE];
    json_t *parsed;
    char json[];
};

static void open_printer(tl_public_call *call) {
    call->json = (tl_byte_array){0};
    call->printer = (tl_printer){.out = tl_output_to_memory(&call->arena, &call->json),
                                 .arena = &call->arena,
                                 .format = TL_FORMAT_JSON};
}

void tl_begin_public_call(tl_public_call *call, tl_diag *diag) {
    call->arena = tl_arena_new(diag);
    open_printer(call);
}

// A failed call may have written half an answer, so it starts again with the warnings alone.
static void write_only_warnings(tl_public_call *call) {
    call->arena.diag->error = TL_OK;
    open_printer(call);
    if (!call->printer.out) return;
    tl_json json = tl_begin_result(&call->printer);
    tl_end_result(&call->printer, &json);
    tl_output_close(call->printer.out);
}

static tracelift_result *new_result(tl_diag *diag, const tl_byte_array *json) {
    tracelift_result *result = tl_ok(diag) ? calloc(1, sizeof *result + json->count + 1) : NULL;
    if (!result) return NULL;
    memcpy(result->json, json->items, json->count);
    if ((result->parsed = tl_parse_json(diag, (tl_bytes){json->items, json->count}))) return result;
    free(result);
    return NULL;
}

tracelift_result *tl_end_public_call(tl_public_call *call) {
    tl_diag *diag = call->arena.diag;
    if (call->printer.out) tl_output_close(call->printer.out);
    const tl_diag outcome = *diag;
    if (!tl_ok(&outcome) || !call->json.count) write_only_warnings(call);
    tracelift_result *result = new_result(diag, &call->json);
    if (result) {
        result->error = outcome.error;
        memcpy(result->message, outcome.message, sizeof result->message);
    }
    tl_arena_free(&call->arena);
    tl_diag_free(diag);
    diag->error = TL_OK;
    return result;
}

const char *tracelift_error_code(const tracelift_result *result) {
    if (!result) return tl_error_name(TL_ERROR_OUT_OF_MEMORY);
    return result->error ? tl_error_name(result->error) : NULL;
}

const char *tracelift_error_message(const tracelift_result *result) {
    if (!result) return "out of memory.";
    return result->error ? result->message : NULL;
}

const char *tracelift_json(const tracelift_result *result) {
    return result ? result->json : NULL;
}

size_t tracelift_count(const tracelift_result *result, const char *list) {
    return result ? json_array_size(json_object_get(result->parsed, list)) : 0;
}

static const json_t *value_at(const tracelift_result *result, const char *list, size_t row, const char *key) {
    if (!result) return NULL;
    return json_object_get(list ? json_array_get(json_object_get(result->parsed, list), row) : result->parsed,
                           key);
}

const char *tracelift_text(const tracelift_result *result, const char *list, size_t row, const char *key) {
    return json_string_value(value_at(result, list, row, key));
}

double tracelift_number(const tracelift_result *result, const char *list, size_t row, const char *key) {
    const json_t *value = value_at(result, list, row, key);
    if (json_is_boolean(value)) return json_is_true(value);
    return json_is_number(value) ? json_number_value(value) : (double)NAN;
}

void tracelift_free(tracelift_result *result) {
    if (result) json_decref(result->parsed);
    free(result);
}
