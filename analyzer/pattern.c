#include "analyzer/pattern.h"

#include "base/os/strings.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <string.h>

// In PCRE2's steps. A name that needs more than the easy ones is paid for from what all names have saved.
enum {
    EASY_STEPS = 4000,
    MOST_STEPS = 1024 * EASY_STEPS,
    FIRST_SAVINGS = 100 * 1000 * 1000
};

struct tl_pattern {
    tl_diag *diag;
    const char *role, *text;
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *limits;
    int64_t saved_steps;
    tl_pattern *next; // Of the next line.
};

static tl_pattern *compile(tl_arena *arena, const char *role, const char *text) {
    tl_pattern *pattern = TL_NEW(arena, tl_pattern, 1);
    if (!pattern) return NULL;
    *pattern = (tl_pattern){.diag = arena->diag, .role = role, .text = text, .saved_steps = FIRST_SAVINGS};
    int error = 0;
    PCRE2_SIZE offset = 0;
    pattern->code = pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED,
                                  PCRE2_UTF | PCRE2_MATCH_INVALID_UTF, &error, &offset, NULL);
    if (!pattern->code && error != PCRE2_ERROR_HEAP_FAILED) {
        PCRE2_UCHAR reason[160];
        pcre2_get_error_message(error, reason, sizeof reason);
        TL_FAIL(arena->diag, invalid_pattern, role, text, (const char *)reason, offset);
        return NULL;
    }
    pcre2_jit_compile(pattern->code, PCRE2_JIT_COMPLETE); // Matching works without, only slower.
    pattern->match = pcre2_match_data_create(1, NULL);
    pattern->limits = pcre2_match_context_create(NULL);
    if (pattern->code && pattern->match && pattern->limits) return pattern;
    tl_pattern_free(pattern);
    tl_out_of_memory(arena->diag);
    return NULL;
}

tl_pattern *tl_pattern_new(tl_arena *arena, const char *role, const char *text) {
    tl_pattern *first = NULL, **last = &first;
    char *lines = tl_copy_string(arena, text);
    while (lines && (*last = compile(arena, role, tl_cut_field(&lines, "\n")))) last = &(*last)->next;
    if (tl_ok(arena->diag)) return first;
    tl_pattern_free(first);
    return NULL;
}

void tl_pattern_free(tl_pattern *pattern) {
    for (; pattern; pattern = pattern->next) {
        pcre2_match_context_free(pattern->limits);
        pcre2_match_data_free(pattern->match);
        pcre2_code_free(pattern->code);
    }
}

static bool line_matches(tl_pattern *pattern, const char *name) {
    if (!tl_ok(pattern->diag)) return false;
    if (strstr(name, pattern->text) && strlen(pattern->text) > 1) return true;
    int result = PCRE2_ERROR_MATCHLIMIT;
    pattern->saved_steps += 2 * (int64_t)EASY_STEPS;
    for (uint32_t steps = EASY_STEPS; result == PCRE2_ERROR_MATCHLIMIT && steps <= MOST_STEPS; steps *= 4) {
        if ((pattern->saved_steps -= steps) < 0) break;
        pcre2_set_match_limit(pattern->limits, steps);
        result = pcre2_match(pattern->code, (PCRE2_SPTR)name, PCRE2_ZERO_TERMINATED, 0, 0, pattern->match,
                             pattern->limits);
    }
    if (result >= 0 || result == PCRE2_ERROR_NOMATCH) return result >= 0;
    if (result == PCRE2_ERROR_NOMEMORY) return tl_out_of_memory(pattern->diag);
    return TL_FAIL(pattern->diag, slow_pattern, pattern->role, pattern->text);
}

bool tl_pattern_matches(tl_pattern *pattern, const char *name) {
    while (pattern && !line_matches(pattern, name)) pattern = pattern->next;
    return pattern != NULL;
}
