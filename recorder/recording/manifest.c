#include "recorder/recording/manifest.h"

#include "base/os/file.h"
#include "base/output.h"
#include "readers/input/manifest.h"
#include "recorder/os/lock.h"
#include "tracelift_version.h"

#include <errno.h>
#include <jansson.h>
#include <stdarg.h>

// From reading the manifest to writing it back, with other recorders locked out.
typedef struct {
    int lock; // Opened afresh: one that a launch's keeper had inherited would outlive us.
    tl_arena scratch;
    const char *path;
    json_t *manifest; // NULL when there is none yet.
} manifest_edit;

static bool begin_edit(tl_diag *diag, const tl_recording *recording, manifest_edit *edit) {
    *edit = (manifest_edit){.lock = tl_lock_folder(recording->options.folder), .scratch = tl_arena_new(diag)};
    if (!(edit->path = tl_recording_path(&edit->scratch, recording, TL_MANIFEST_NAME))) return false;
    int descriptor = tl_os_open(edit->path);
    if (descriptor < 0) return errno == ENOENT || tl_fail_errno(diag, "read", edit->path);
    tl_stream *stream = tl_stream_of_descriptor(&edit->scratch, edit->path, descriptor);
    bool ok = stream && tl_peek_manifest(diag, stream, &edit->manifest);
    tl_os_close(descriptor);
    return ok && (edit->manifest || TL_FAIL(diag, foreign_manifest, edit->path));
}

static int write_text(const char *text, size_t size, void *out) {
    tl_write(out, text, size);
    return 0;
}

static bool end_edit(manifest_edit *edit, bool changed) {
    tl_diag *diag = edit->scratch.diag;
    tl_output *out = changed ? tl_output_to_file(&edit->scratch, edit->path, 0600) : NULL;
    if (out) {
        if (json_dump_callback(edit->manifest, write_text, out, JSON_INDENT(2)) != 0) tl_out_of_memory(diag);
        tl_write_char(out, '\n');
        tl_output_close(out);
    }
    tl_unlock(edit->lock);
    json_decref(edit->manifest);
    tl_arena_free(&edit->scratch);
    return tl_ok(diag);
}

// For the result of a Jansson call that changes the manifest.
static bool succeeded(manifest_edit *edit, int result) {
    return result == 0 || tl_fail(edit->scratch.diag, TL_ERROR_IO_ERROR,
                                  "cannot update %s. Was it changed or deleted meanwhile?", edit->path);
}

// JSON holds only valid UTF-8.
static json_t *json_text(tl_arena *arena, const char *bytes) {
    tl_text text = {0};
    for (char one[4]; *bytes;)
        if (!tl_text_add(arena, &text, one, tl_utf8_put(one, tl_utf8_next(&bytes)))) return NULL;
    return json_string(tl_text_string(&text));
}

static json_t *new_manifest(tl_arena *arena, const tl_target *target) {
    const tl_process *process = &target->process;
    json_t *words = json_array();
    TL_EACH(const char *const, word, &process->arguments) {
        json_array_append_new(words, json_text(arena, *word));
    }
    return json_pack("{ss si ss s{si si sI so so} s{ss ss ss} s{ss sI sI} s[]}", "format",
                     TL_RECORDING_FORMAT, "format_version", TL_RECORDING_VERSION, "recorder",
                     "tracelift " TL_VERSION, "process", "pid", process->pid, "inner_pid", process->inner_pid,
                     "start_ticks", (json_int_t)process->start_ticks, "name", json_text(arena, process->name),
                     "command_line", words, "runtime", "name", "dotnet", "version", process->version,
                     "architecture", target->architecture, "clock", "source", "CLOCK_MONOTONIC",
                     "start_clock_ns", (json_int_t)tl_os_monotonic_ns(), "start_unix_ns",
                     (json_int_t)tl_os_unix_ns(), "captures");
}

bool tl_write_first_manifest(tl_recording *recording, const tl_target *target) {
    manifest_edit edit;
    if (!begin_edit(recording->arena->diag, recording, &edit)) return end_edit(&edit, false);
    if (!edit.manifest) {
        recording->made_manifest = true;
        edit.manifest = new_manifest(&edit.scratch, target);
        return end_edit(&edit, succeeded(&edit, !edit.manifest));
    }
    json_int_t pid = 0, start_ticks = 0;
    json_unpack(edit.manifest, "{s{sI sI}}", "process", "pid", &pid, "start_ticks", &start_ticks);
    if (pid != target->process.pid || (uint64_t)start_ticks != target->process.start_ticks)
        TL_FAIL(edit.scratch.diag, recording_of_other_process, recording->options.folder, pid);
    return end_edit(&edit, false);
}

static json_t *json_entry(const tl_capture_entry *entry) {
    json_t *end = entry->end_clock_ns ? json_integer(entry->end_clock_ns) : json_null();
    json_t *json = json_pack("{ss ss sI so sb sI}", "file", entry->file, "kind", entry->kind,
                             "start_clock_ns", (json_int_t)entry->start_clock_ns, "end_clock_ns", end,
                             "complete", entry->complete, "lost_events", (json_int_t)entry->lost_events);
    if (entry->objects) {
        json_object_set_new(json, "objects", json_integer((json_int_t)entry->objects));
        json_object_set_new(json, "object_bytes", json_integer((json_int_t)entry->object_bytes));
    }
    if (entry->session_end_clock_ns) {
        json_object_set_new(json, "session_start_clock_ns", json_integer(entry->session_start_clock_ns));
        json_object_set_new(json, "session_end_clock_ns", json_integer(entry->session_end_clock_ns));
        json_object_set_new(json, "pause_ns", json_integer(entry->pause_ns));
    }
    return json;
}

// SIZE_MAX if it is not listed.
static size_t index_of_file(const json_t *captures, const char *wanted) {
    for (size_t i = 0; i < json_array_size(captures); i++) {
        const char *file = json_string_value(json_object_get(json_array_get(captures, i), "file"));
        if (file && strcmp(file, wanted) == 0) return i;
    }
    return SIZE_MAX;
}

static int put_entry(json_t *captures, const tl_capture_entry *entry) {
    size_t index = index_of_file(captures, entry->file);
    return index == SIZE_MAX ? json_array_append_new(captures, json_entry(entry))
                             : json_array_set_new(captures, index, json_entry(entry));
}

bool tl_unlist_capture(const tl_recording *recording, const char *file) {
    manifest_edit edit;
    json_t *captures = begin_edit(recording->arena->diag, recording, &edit)
                           ? json_object_get(edit.manifest, "captures")
                           : NULL;
    return end_edit(&edit, json_array_remove(captures, index_of_file(captures, file)) == 0);
}

bool tl_end_growing_captures(const tl_recording *recording, int64_t end_clock_ns) {
    manifest_edit edit;
    json_t *captures = begin_edit(recording->arena->diag, recording, &edit)
                           ? json_object_get(edit.manifest, "captures")
                           : NULL;
    for (size_t i = 0; i < json_array_size(captures); i++) {
        json_t *capture = json_array_get(captures, i);
        if (!json_is_null(json_object_get(capture, "end_clock_ns"))) continue;
        json_object_set_new(capture, "end_clock_ns", json_integer(end_clock_ns));
        json_object_set_new(capture, "complete", json_true());
    }
    return end_edit(&edit, captures);
}

bool tl_list_capture(tl_diag *diag, const tl_recording *recording, const tl_capture_entry *entry) {
    manifest_edit edit;
    bool changed = begin_edit(diag, recording, &edit) &&
                   succeeded(&edit, put_entry(json_object_get(edit.manifest, "captures"), entry));
    return end_edit(&edit, changed);
}

bool tl_set_in_manifest(const tl_recording *recording, const char *key, const char *format, ...) {
    manifest_edit edit;
    va_list arguments;
    va_start(arguments, format);
    bool changed =
        begin_edit(recording->arena->diag, recording, &edit) &&
        succeeded(&edit, json_object_set_new(edit.manifest, key, json_vpack_ex(NULL, 0, format, arguments)));
    va_end(arguments);
    return end_edit(&edit, changed);
}

// One of each code is enough for a later reader.
static int put_warning(manifest_edit *edit, const tl_warning *warning) {
    if (!json_object_get(edit->manifest, "warnings"))
        json_object_set_new(edit->manifest, "warnings", json_array());
    json_t *warnings = json_object_get(edit->manifest, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        const char *code = json_string_value(json_object_get(json_array_get(warnings, i), "code"));
        if (code && strcmp(code, warning->code) == 0) return 0;
    }
    return json_array_append_new(warnings, json_pack("{ss so}", "code", warning->code, "message",
                                                     json_text(&edit->scratch, warning->message)));
}

bool tl_store_warnings(tl_recording *recording) {
    tl_diag *diag = recording->arena->diag;
    while (tl_ok(diag) && recording->warnings_seen < diag->warning_count) {
        tl_warning warning = diag->warnings[recording->warnings_seen++];
        if (tl_kept_warning_of(warning.code) == TL_KEPT_WARNING_COUNT) continue;
        manifest_edit edit;
        bool changed = begin_edit(diag, recording, &edit) && succeeded(&edit, put_warning(&edit, &warning));
        end_edit(&edit, changed);
    }
    return tl_ok(diag);
}
