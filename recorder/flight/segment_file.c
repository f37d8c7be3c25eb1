#include "recorder/flight/segment_file.h"

#include "base/os/file.h"
#include "readers/input/segments.h"

#include <zstd.h>

enum {
    FASTEST_LEVEL = 1,
    OUTPUT_SIZE = 32 << 10
};

typedef struct {
    tl_diag *diag;
    ZSTD_CCtx *zstd;
    int descriptor;
    const char *path, *hidden_path; // The second is NULL once the file has appeared.
    uint8_t compressed[OUTPUT_SIZE];
} segment_sink;

const char *tl_segment_path(tl_arena *arena, const char *folder, uint64_t number) {
    return tl_format(arena, "%s/%06llu" TL_SEGMENT_ENDING, folder, (unsigned long long)number);
}

static bool compress(segment_sink *self, ZSTD_inBuffer input, ZSTD_EndDirective directive) {
    for (size_t pending = 1; pending;) {
        ZSTD_outBuffer output = {self->compressed, sizeof self->compressed, 0};
        pending = ZSTD_compressStream2(self->zstd, &output, &input, directive);
        if (ZSTD_isError(pending)) return tl_out_of_memory(self->diag);
        if (!tl_os_write_all(self->descriptor, self->compressed, output.pos))
            return tl_fail_errno(self->diag, "write", self->path);
    }
    return true;
}

static bool write_bytes(void *context, const uint8_t *bytes, size_t size) {
    segment_sink *self = context;
    if (!compress(self, (ZSTD_inBuffer){bytes, size, 0}, ZSTD_e_flush)) return false;
    if (self->hidden_path && !tl_os_replace(self->hidden_path, self->path))
        return tl_fail_errno(self->diag, "write", self->path);
    self->hidden_path = NULL;
    return true;
}

static bool close_segment(void *context, bool keep) {
    segment_sink *self = context;
    keep = keep && compress(self, (ZSTD_inBuffer){"", 0, 0}, ZSTD_e_end);
    ZSTD_freeCCtx(self->zstd);
    if (!tl_os_close(self->descriptor)) keep = tl_fail_errno(self->diag, "write", self->path);
    if (self->hidden_path) tl_os_remove(self->hidden_path);
    return keep;
}

tl_output *tl_open_segment(tl_arena *arena, const char *folder, uint64_t number) {
    segment_sink *self = TL_NEW(arena, segment_sink, 1);
    if (!self || !(self->path = tl_segment_path(arena, folder, number)) ||
        !(self->hidden_path = tl_format(arena, "%s/.next", folder)))
        return NULL;
    self->diag = arena->diag;
    tl_os_make_folder(folder, 0700);
    if ((self->descriptor = tl_os_create(self->hidden_path, 0600)) < 0) {
        tl_fail_errno(self->diag, "write", self->path);
        return NULL;
    }
    if (!(self->zstd = ZSTD_createCCtx())) {
        close_segment(self, tl_out_of_memory(self->diag));
        return NULL;
    }
    ZSTD_CCtx_setParameter(self->zstd, ZSTD_c_compressionLevel, FASTEST_LEVEL);
    ZSTD_CCtx_setParameter(self->zstd, ZSTD_c_checksumFlag, 1);
    return tl_output_to_sink(arena, (tl_sink){write_bytes, close_segment, self});
}
