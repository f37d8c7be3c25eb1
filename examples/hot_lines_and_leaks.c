// Prints a recording's hottest lines and its leaks.
//
//     cc hot_lines_and_leaks.c $(pkg-config --cflags --libs tracelift)
#include <stdio.h>
#include <tracelift.h>

// Prints the result's warnings and its error. False if it has an error.
static bool check(const tracelift_result *result) {
    for (size_t i = 0; i < tracelift_count(result, "warnings"); i++)
        fprintf(stderr, "warning: %s\n", tracelift_text(result, "warnings", i, "message"));
    if (tracelift_error_code(result)) fprintf(stderr, "error: %s\n", tracelift_error_message(result));
    return !tracelift_error_code(result);
}

static bool print_hot_lines(tracelift_inputs *inputs) {
    tracelift_result *hot =
        tracelift_lines(inputs, &(tracelift_query){sizeof(tracelift_query), .most_rows = 3});
    for (size_t i = 0; i < tracelift_count(hot, "lines"); i++)
        printf("%8.0f ms  %s:%.0f\n", tracelift_number(hot, "lines", i, "self"),
               tracelift_text(hot, "lines", i, "file"), tracelift_number(hot, "lines", i, "line"));
    bool ok = check(hot);
    tracelift_free(hot);
    return ok;
}

static bool print_leaks(tracelift_inputs *inputs) {
    tracelift_result *leaks = tracelift_leaks(inputs);
    for (size_t i = 0; i < tracelift_count(leaks, "suspects"); i++)
        printf("%+8.0f objects  %s, held by %s\n", tracelift_number(leaks, "suspects", i, "count_delta"),
               tracelift_text(leaks, "suspects", i, "type"), tracelift_text(leaks, "suspects", i, "root"));
    bool ok = check(leaks);
    tracelift_free(leaks);
    return ok;
}

int main(int argc, char **argv) {
    tracelift_inputs *inputs = NULL;
    tracelift_result *opened = tracelift_open((const char *const *)argv + 1, (size_t)argc - 1, NULL, &inputs);
    bool ok = check(opened) && print_hot_lines(inputs) && print_leaks(inputs);
    tracelift_free(opened);
    tracelift_close(inputs);
    return ok ? 0 : 1;
}
