#include "readers/input/manifest.h"

#include "base/os/strings.h"
#include "readers/input/json.h"

#include <jansson.h>

enum {
    LARGEST_MANIFEST = 32 << 20
};

// For a file that does not parse. Zero bytes come from a crash, or from UTF-16 in which our name would not be
// found.
static bool may_be_ours(tl_bytes file) {
    return tl_find_bytes(file.data, file.size, TL_RECORDING_FORMAT, strlen(TL_RECORDING_FORMAT)) ||
           memchr(file.data, 0, file.size);
}

bool tl_peek_manifest(tl_diag *diag, tl_stream *stream, json_t **manifest) {
    size_t size = tl_stream_fill(stream, LARGEST_MANIFEST);
    json_t *parsed = tl_parse_json(diag, (tl_bytes){stream->at, size});
    const char *format = json_string_value(json_object_get(parsed, "format"));
    bool ours = parsed ? format && strcmp(format, TL_RECORDING_FORMAT) == 0
                       : may_be_ours((tl_bytes){stream->at, size});
    double version = json_number_value(json_object_get(parsed, "format_version"));
    *manifest =
        ours && (version == TL_RECORDING_VERSION || version == TL_FLIGHT_RECORDING_VERSION) ? parsed : NULL;
    if (*manifest) return true;
    json_decref(parsed);
    if (!ours || !tl_ok(diag)) return tl_ok(diag);
    if (version > TL_FLIGHT_RECORDING_VERSION)
        return tl_fail(diag, TL_ERROR_UNSUPPORTED_FORMAT,
                       "%s is in recording format version %g, which is newer than the version %d that this "
                       "tracelift reads. Upgrade tracelift.",
                       stream->name, version, TL_FLIGHT_RECORDING_VERSION);
    if (size >= LARGEST_MANIFEST) return TL_DAMAGE(diag, file_too_large, stream->name, LARGEST_MANIFEST);
    return TL_DAMAGE(diag, manifest_damaged, stream->name);
}

static int64_t integer_at(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

static bool is_true_at(const json_t *object, const char *key) {
    return json_is_true(json_object_get(object, key));
}

static tl_listed_kind kind_of(const json_t *capture) {
    static const char *const names[] = {"trace", "samples", "heap"};
    const char *name = json_string_value(json_object_get(capture, "kind"));
    size_t kind = 0;
    while (kind < TL_COUNT_OF(names) && (!name || strcmp(name, names[kind]) != 0)) kind++;
    return (tl_listed_kind)kind;
}

static bool add_capture(tl_arena *arena, const json_t *capture, tl_recording_notes *notes) {
    const char *file = json_string_value(json_object_get(capture, "file"));
    if (!file || tl_intern_string(arena, &notes->file_names, file) != notes->captures.count)
        return tl_ok(arena->diag);
    // An older recording has only the times of the pause.
    bool has_session = json_is_integer(json_object_get(capture, "session_end_clock_ns"));
    tl_listed_capture listed = {
        .kind = kind_of(capture),
        .start_clock_ns = integer_at(capture, has_session ? "session_start_clock_ns" : "start_clock_ns"),
        .end_clock_ns = integer_at(capture, has_session ? "session_end_clock_ns" : "end_clock_ns")};
    if (listed.kind == TL_LISTED_HEAP) listed.snapshot_number = ++notes->snapshots;
    if (listed.kind == TL_LISTED_TRACE) notes->has_whole_trace = is_true_at(capture, "complete");
    return TL_PUSH(arena, &notes->captures, listed);
}

static void read_process(const json_t *manifest, tl_recording_notes *notes) {
    const json_t *process = json_object_get(manifest, "process"), *clock = json_object_get(manifest, "clock");
    notes->pid = (uint32_t)integer_at(process, "pid");
    notes->inner_pid = (uint32_t)integer_at(process, "inner_pid");
    notes->start_ticks = (uint64_t)integer_at(process, "start_ticks");
    notes->start_clock_ns = integer_at(clock, "start_clock_ns");
    notes->start_unix_ns = integer_at(clock, "start_unix_ns");
}

// A code of a later version is passed over.
static void read_warnings(tl_arena *arena, const json_t *warnings, tl_recording_notes *notes) {
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        const char *code = json_string_value(json_object_get(json_array_get(warnings, i), "code"));
        const char *message = json_string_value(json_object_get(json_array_get(warnings, i), "message"));
        tl_kept_warning kind = code && message ? tl_kept_warning_of(code) : TL_KEPT_WARNING_COUNT;
        if (kind != TL_KEPT_WARNING_COUNT && !notes->warnings[kind])
            notes->warnings[kind] = tl_copy_string(arena, message);
    }
}

static int number_if_known(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_integer(value) ? (int)TL_MIN(TL_MAX(json_integer_value(value), -1), INT32_MAX) : -1;
}

// Older recordings know only a launched program's status, and warn of a crash.
static tl_process_end read_older_ending(const json_t *end, bool has_crashed) {
    const char *reason = json_string_value(json_object_get(end, "reason"));
    tl_process_end found = {TL_ENDING_NONE, number_if_known(end, "exit_code"),
                            number_if_known(end, "exit_signal"), .is_crash = has_crashed};
    if (found.exit_code >= 0) found.kind = TL_ENDING_EXIT;
    if (has_crashed) found.kind = TL_ENDING_UNKNOWN;
    if (found.signal >= 0) found.kind = TL_ENDING_SIGNAL;
    bool ended_by_itself = has_crashed || (reason && strcmp(reason, "exit") == 0);
    return ended_by_itself ? found : (tl_process_end){.exit_code = -1, .signal = -1};
}

static tl_process_end read_ending(const json_t *manifest, const tl_recording_notes *notes) {
    const json_t *ending = json_object_get(manifest, "ending");
    const char *name = json_string_value(json_object_get(ending, "kind"));
    for (tl_ending_kind kind = TL_ENDING_EXIT; name && kind < TL_ENDING_KIND_COUNT; kind++)
        if (kind != TL_ENDING_EXCEPTION && strcmp(name, tl_ending_name(kind)) == 0)
            return (tl_process_end){kind, number_if_known(ending, "exit_code"),
                                    number_if_known(ending, "signal"), is_true_at(ending, "crash"),
                                    TL_MAX(integer_at(ending, "memory_limit"), 0)};
    return read_older_ending(json_object_get(manifest, "end"), notes->warnings[TL_KEPT_PROGRAM_CRASHED]);
}

static const tl_recording_notes *notes_of(tl_arena *arena, const json_t *manifest) {
    const json_t *end = json_object_get(manifest, "end"), *settings = json_object_get(manifest, "settings");
    const json_t *code = json_object_get(end, "exit_code"), *signal = json_object_get(end, "exit_signal");
    tl_recording_notes *notes = TL_NEW(arena, tl_recording_notes, 1);
    if (!notes) return NULL;
    *notes = (tl_recording_notes){.exact_frames = is_true_at(settings, "exact_frames"),
                                  .has_children = is_true_at(settings, "children"),
                                  .is_flight = json_is_object(json_object_get(manifest, "flight")),
                                  .is_child = is_true_at(settings, "child"),
                                  .has_cpu = is_true_at(settings, "cpu"),
                                  .has_allocations = is_true_at(settings, "alloc"),
                                  .has_exit_code = json_is_integer(code),
                                  .has_exit_signal = json_is_integer(signal),
                                  .exit_value = json_integer_value(code ? code : signal)};
    const char *reason = json_string_value(json_object_get(end, "reason"));
    notes->ran_to_exit = !notes->is_flight && notes->has_exit_code && !notes->exit_value && reason &&
                         strcmp(reason, "exit") == 0;
    read_process(manifest, notes);
    read_warnings(arena, json_object_get(manifest, "warnings"), notes);
    const char *trigger = json_string_value(json_object_get(json_object_get(manifest, "trigger"), "rule"));
    if (trigger) notes->trigger = tl_copy_string(arena, trigger);
    notes->end = read_ending(manifest, notes);
    const json_t *captures = json_object_get(manifest, "captures");
    for (size_t i = 0; i < json_array_size(captures); i++)
        if (!add_capture(arena, json_array_get(captures, i), notes)) return NULL;
    return notes;
}

bool tl_read_manifest(tl_arena *arena, tl_stream *stream, const tl_recording_notes **notes) {
    json_t *manifest = NULL;
    bool ok = tl_peek_manifest(arena->diag, stream, &manifest);
    *notes = manifest ? notes_of(arena, manifest) : NULL;
    json_decref(manifest);
    return ok && tl_ok(arena->diag);
}

const tl_listed_capture *tl_find_listed_capture(const tl_recording_notes *notes, const char *file) {
    uint32_t index = tl_intern_find(&notes->file_names, file, strlen(file));
    return index == TL_NONE ? NULL : &notes->captures.items[index];
}
