#include "readers/input/manifest.h"

#include "readers/input/json.h"

#include <jansson.h>

enum {
    LARGEST_MANIFEST = 32 << 20
};

bool tl_peek_manifest(tl_diag *diag, tl_stream *stream, json_t **manifest) {
    size_t size = tl_stream_fill(stream, LARGEST_MANIFEST);
    json_t *parsed = tl_parse_json(diag, (tl_bytes){stream->at, size});
    const char *format = json_string_value(json_object_get(parsed, "format"));
    bool ours = parsed ? format && strcmp(format, TL_RECORDING_FORMAT) == 0
                       : memmem(stream->at, size, TL_RECORDING_FORMAT, strlen(TL_RECORDING_FORMAT)) != NULL;
    double version = json_number_value(json_object_get(parsed, "format_version"));
    *manifest = ours && version == TL_RECORDING_VERSION ? parsed : NULL;
    if (*manifest) return true;
    json_decref(parsed);
    if (!ours || !tl_ok(diag)) return tl_ok(diag);
    if (version > TL_RECORDING_VERSION)
        return tl_fail(diag, TL_ERROR_UNSUPPORTED_FORMAT,
                       "%s is in recording format version %g, which is newer than the version %d that this "
                       "tracelift reads. Upgrade tracelift.",
                       stream->name, version, TL_RECORDING_VERSION);
    return TL_DAMAGE(diag, manifest_damaged, stream->name);
}

bool tl_check_manifest(tl_diag *diag, tl_stream *stream, tl_recording_notes *notes) {
    json_t *manifest = NULL;
    bool ok = tl_peek_manifest(diag, stream, &manifest);
    const json_t *end = json_object_get(manifest, "end");
    const json_t *code = json_object_get(end, "exit_code"), *signal = json_object_get(end, "exit_signal");
    *notes = (tl_recording_notes){
        .exact_frames = json_is_true(json_object_get(json_object_get(manifest, "settings"), "exact_frames")),
        .has_exit_code = json_is_integer(code),
        .has_exit_signal = json_is_integer(signal),
        .exit_value = json_integer_value(code ? code : signal)};
    json_decref(manifest);
    return ok;
}
