#include "base/diag.h"

#include "base/os/errors.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_WARNINGS = 200
};
static const char TOO_MANY_WARNINGS[] = "TOO_MANY_WARNINGS";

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

bool tl_set_error(tl_diag *diag, const tl_message *message) {
    if (!tl_ok(diag)) return false;
    diag->error = (tl_error_code)message->kind->error;
    message->kind->describe(message, diag->message);
    return false;
}

static void make_warning(const tl_message *message, tl_warning *warning) {
    *warning = (tl_warning){.code = message->kind->code, .stored = *message};
    message->kind->describe(message, warning->message);
    size_t used = 0, last = sizeof warning->texts - 1;
    for (size_t i = 0; i < message->count; i++) {
        if (message->arguments[i].type != TL_ARGUMENT_TEXT) continue;
        warning->stored.arguments[i].integer = (int64_t)used;
        used +=
            (size_t)snprintf(warning->texts + used, last + 1 - used, "%s", message->arguments[i].text) + 1;
        if (used > last) used = last;
    }
}

tl_message tl_warning_data(const tl_warning *warning) {
    tl_message message = warning->stored;
    for (size_t i = 0; i < message.count; i++)
        if (message.arguments[i].type == TL_ARGUMENT_TEXT)
            message.arguments[i].text = warning->texts + warning->stored.arguments[i].integer;
    return message;
}

static void append_warning(tl_diag *diag, const tl_warning *warning) {
    tl_warning *grown = realloc(diag->warnings, (diag->warning_count + 1) * sizeof *grown);
    if (!grown) {
        // A result must never appear without its warning.
        tl_out_of_memory(diag);
        return;
    }
    diag->warnings = grown;
    grown[diag->warning_count++] = *warning;
}

static void add_warning(tl_diag *diag, tl_warning *warning) {
    bool is_new_kind = true;
    for (size_t i = 0; i < diag->warning_count; i++) {
        const tl_warning *known = &diag->warnings[i];
        if (strcmp(known->message, warning->message) == 0) return;
        if (known->stored.kind == warning->stored.kind) is_new_kind = false;
    }
    // A flood of one kind must not hide another.
    if (diag->warning_count >= MAX_WARNINGS && !is_new_kind) {
        if (tl_has_warning(diag, TOO_MANY_WARNINGS)) return;
        make_warning(TL_MESSAGE(tl_warning_, too_many_warnings), warning);
    }
    append_warning(diag, warning);
}

void tl_add_warning(tl_diag *diag, const tl_message *message) {
    tl_warning warning;
    make_warning(message, &warning);
    add_warning(diag, &warning);
}

void tl_repeat_warning(tl_diag *diag, const tl_warning *warning) {
    tl_warning copy = *warning;
    add_warning(diag, &copy);
}

bool tl_take_over_diag(tl_diag *diag, tl_diag *other) {
    for (size_t i = 0; i < other->warning_count; i++) tl_repeat_warning(diag, &other->warnings[i]);
    if (!tl_ok(other)) tl_fail(diag, other->error, "%s", other->message);
    tl_diag_free(other);
    return tl_ok(diag);
}

bool tl_add_damage(tl_diag *diag, const tl_message *message) {
    tl_warning warning;
    make_warning(message, &warning);
    if (diag->strict) return TL_FAIL(diag, damage_refused, warning.message);
    add_warning(diag, &warning);
    return tl_ok(diag);
}

const tl_warning *tl_last_warning(const tl_diag *diag) {
    for (size_t i = diag->warning_count; i-- > 0;)
        if (strcmp(diag->warnings[i].code, TOO_MANY_WARNINGS) != 0) return &diag->warnings[i];
    return NULL;
}

bool tl_has_warning(const tl_diag *diag, const char *code) {
    for (size_t i = 0; i < diag->warning_count; i++)
        if (strcmp(diag->warnings[i].code, code) == 0) return true;
    return false;
}

bool tl_skip_unreadable_file(tl_diag *diag) {
    if (diag->strict || (diag->error != TL_ERROR_DAMAGED_INPUT && diag->error != TL_ERROR_UNSUPPORTED_FORMAT))
        return false;
    diag->error = TL_OK;
    TL_WARN(diag, unreadable_file_skipped, diag->message);
    if (tl_ok(diag)) diag->message[0] = '\0';
    return tl_ok(diag);
}

bool tl_progress(tl_diag *diag, const char *task, uint64_t done, uint64_t total) {
    if (diag->on_progress) diag->on_progress(diag->progress_context, task, done, total);
    return !diag->is_cancelled || !diag->is_cancelled(diag->progress_context) ||
           tl_fail(diag, TL_ERROR_CANCELLED, "the call was cancelled.");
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
