// The result of `requests`.
#pragma once

#include "model/request_results.h"
#include "writers/text/printer.h"

void tl_write_requests(const tl_printer *printer, const tl_requests_result *result, size_t row_limit);
// The members of the JSON result, inside an object that the caller has begun.
void tl_json_requests(tl_arena *arena, tl_json *json, const tl_requests_result *result, size_t row_limit);
// The table of endpoints, which all formats share.
tl_table tl_endpoint_table(tl_arena *arena, const tl_requests_result *result, size_t row_limit);
const char *tl_call_kind_name(tl_call_kind kind);
