#include "analyzer/symbolizer/awaits.h"

#include "dotnet/fsharp.h"

static bool is_hidden(tl_method_points points, uint32_t il_offset) {
    const tl_sequence_point *next = tl_point_at(points, il_offset) + 1;
    return next < points.items + points.count && next->il_offset <= il_offset;
}

static bool suspends_task(const tl_call *call) {
    return call->name &&
           (strcmp(call->name, "AwaitUnsafeOnCompleted") == 0 || strcmp(call->name, "AwaitOnCompleted") == 0);
}

static bool tests_completion(const tl_call *call) {
    return call->name && strcmp(call->name, "get_IsCompleted") == 0;
}

// How many of the calls lie before the offset.
static size_t calls_before(const tl_call_array *calls, uint32_t il_offset) {
    size_t count = 0;
    while (count < calls->count && calls->items[count].il_offset < il_offset) count++;
    return count;
}

// F# puts the code that suspends a task after all that follows the await. So tests for completion and
// suspensions nest like brackets. NULL if the suspension has no test.
static const tl_call *test_of_suspension(const tl_call_array *calls, size_t suspension) {
    uint32_t unmatched = 1;
    for (size_t i = suspension; i-- > 0;) {
        if (suspends_task(&calls->items[i])) unmatched++;
        if (tests_completion(&calls->items[i])) unmatched--;
        if (!unmatched) return &calls->items[i];
    }
    return NULL;
}

uint32_t tl_go_back_to_await(tl_methods *methods, const tl_body *body, uint32_t il_offset) {
    tl_method *method = body->method;
    if (!method->is_fsharp || !tl_is_task_body(tl_function_of_method(methods, method)->name) ||
        !is_hidden(method->points, il_offset))
        return il_offset;
    const tl_call_array *calls = &tl_il_of(methods, method)->calls;
    size_t first = calls_before(calls, il_offset),
           end = calls_before(calls, tl_next_il_offset(&body->map, il_offset));
    while (end > first && !suspends_task(&calls->items[end - 1])) end--;
    const tl_call *test = end > first ? test_of_suspension(calls, end - 1) : NULL;
    return test ? test->il_offset : il_offset;
}
