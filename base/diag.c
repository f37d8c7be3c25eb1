#include "base/diag.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_WARNINGS = 200
};

bool tl_fail(tl_diag *diag, tl_error_code code, const char *format, ...) {
    if (!tl_ok(diag)) return false;
    diag->error = code;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(diag->message, sizeof diag->message, format, arguments);
    va_end(arguments);
    return false;
}

bool tl_fail_errno(tl_diag *diag, const char *action, const char *path) {
    int number = errno;
    tl_error_code code = TL_ERROR_IO_ERROR;
    const char *remedy = "";
    if (number == ENOENT || number == ENOTDIR) {
        code = TL_ERROR_FILE_NOT_FOUND;
        remedy = ". Check the path";
    } else if (number == EACCES || number == EPERM || number == EROFS) {
        code = TL_ERROR_PERMISSION_DENIED;
        remedy = ". Check its permissions and those of its folder";
    } else if (number == ENOSPC || number == EDQUOT) {
        remedy = ". Free some space or write elsewhere";
    } else if (number == ENOMEM) {
        code = TL_ERROR_OUT_OF_MEMORY;
    }
    return tl_fail(diag, code, "cannot %s %s: %s%s.", action, path, strerror(number), remedy);
}

bool tl_out_of_memory(tl_diag *diag) {
    return tl_fail(diag, TL_ERROR_OUT_OF_MEMORY,
                   "out of memory. Raise the memory limit, or use a machine with more.");
}

static void add_warning(tl_diag *diag, tl_warning *warning) {
    if (diag->warning_count > MAX_WARNINGS) return;
    for (size_t i = 0; i < diag->warning_count; i++)
        if (strcmp(diag->warnings[i].message, warning->message) == 0) return;
    if (diag->warning_count == MAX_WARNINGS)
        *warning = (tl_warning){"TOO_MANY_WARNINGS", "further warnings are left out."};
    tl_warning *grown = realloc(diag->warnings, (diag->warning_count + 1) * sizeof *grown);
    if (!grown) {
        // A result must never appear without its warning.
        tl_out_of_memory(diag);
        return;
    }
    diag->warnings = grown;
    grown[diag->warning_count++] = *warning;
}

void tl_warn(tl_diag *diag, const char *code, const char *format, ...) {
    tl_warning warning = {.code = code};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(warning.message, sizeof warning.message, format, arguments);
    va_end(arguments);
    add_warning(diag, &warning);
}

bool tl_has_warning(const tl_diag *diag, const char *code) {
    for (size_t i = 0; i < diag->warning_count; i++)
        if (strcmp(diag->warnings[i].code, code) == 0) return true;
    return false;
}

bool tl_damage(tl_diag *diag, const char *code, const char *format, ...) {
    tl_warning warning = {.code = code};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(warning.message, sizeof warning.message, format, arguments);
    va_end(arguments);
    if (diag->strict)
        return tl_fail(diag, TL_ERROR_DAMAGED_INPUT, "%s Leave out --strict to accept that.",
                       warning.message);
    add_warning(diag, &warning);
    return tl_ok(diag);
}

bool tl_demote_damage(tl_diag *diag, const char *code) {
    if (diag->strict || (diag->error != TL_ERROR_DAMAGED_INPUT && diag->error != TL_ERROR_UNSUPPORTED_FORMAT))
        return false;
    diag->error = TL_OK;
    tl_warn(diag, code, "%s", diag->message);
    if (tl_ok(diag)) diag->message[0] = '\0';
    return tl_ok(diag);
}

void tl_progress(tl_diag *diag, const char *task, uint64_t done, uint64_t total) {
    if (diag->on_progress) diag->on_progress(diag->progress_context, task, done, total);
}

const char *tl_error_name(tl_error_code code) {
#define ERROR_NAME(name) #name,
    static const char *const names[] = {"OK", TL_ERROR_CODES(ERROR_NAME)};
    return names[code];
}

void tl_diag_free(tl_diag *diag) {
    free(diag->warnings);
    diag->warnings = NULL;
    diag->warning_count = 0;
}
