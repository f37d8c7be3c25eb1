#include "library/read_ahead.h"

#include "base/parallel.h"
#include "base/text.h"
#include "library/catalogue_state.h"
#include "readers/trace/trace_reader.h"

// Meanwhile there is no progress to show and no way to cancel, so it must be over in a moment.
enum {
    MOST_FILES = 256,
    MOST_BYTES = 256 << 20,
    LEAST_BYTES = 512 << 10
};

struct tl_early_trace {
    const char *path;
    uint64_t size;
    tl_diag diag;
    tl_arena arena;
    tl_trace *trace; // NULL unless it has been read and not yet taken.
};

typedef struct {
    const tl_open_options *options;
    tl_early_trace **traces;
} file_batch;

static void read_descriptor(const tl_open_options *options, tl_early_trace *early, tl_arena *scratch,
                            int descriptor) {
    tl_stream *stream = tl_stream_of_descriptor(scratch, early->path, descriptor);
    size_t available = stream ? tl_stream_fill(stream, TL_SNIFF_SIZE) : 0;
    if (!available ||
        tl_sniff((tl_bytes){stream->at, TL_MIN(available, TL_SNIFF_SIZE)}).kind != TL_INPUT_NETTRACE)
        return;
    tl_nettrace_readers readers = {.process_id = options->process_id, .may_use_threads = true};
    early->trace = tl_read_trace(&early->arena, stream, options->details, &readers);
    if (stream->problem[0] || !tl_ok(&early->diag)) early->trace = NULL;
}

static bool read_file(void *context, size_t part, tl_arena *unused) {
    (void)unused;
    const file_batch *batch = context;
    tl_early_trace *early = batch->traces[part];
    int descriptor = tl_os_open_without_waiting(early->path);
    if (descriptor < 0) return true;
    tl_arena scratch = tl_arena_new(&early->diag);
    read_descriptor(batch->options, early, &scratch, descriptor);
    tl_arena_free(&scratch);
    tl_os_close(descriptor);
    if (!early->trace) tl_arena_free(&early->arena);
    return true;
}

static tl_early_trace *find(const tl_read_ahead *ahead, const char *path) {
    TL_EACH(tl_early_trace *const, early, &ahead->traces) {
        if (strcmp((*early)->path, path) == 0) return *early;
    }
    return NULL;
}

static bool seems_trace(const tl_input_file *file) {
    return file->info.kind == TL_FILE_REGULAR && file->info.size <= MOST_BYTES &&
           tl_ends_with(file->path, ".nettrace");
}

static bool add_file(tl_read_ahead *ahead, const tl_input_file *file) {
    tl_early_trace *early = TL_NEW(ahead->scratch, tl_early_trace, 1);
    if (!early) return false;
    *early = (tl_early_trace){tl_copy_string(ahead->scratch, file->path), file->info.size, .diag.threads = 1};
    early->arena = tl_arena_new(&early->diag);
    return early->path && TL_PUSH(ahead->scratch, &ahead->traces, early);
}

static int compare_sizes(const void *left, const void *right) {
    const tl_early_trace *a = *(tl_early_trace *const *)left, *b = *(tl_early_trace *const *)right;
    return a->size != b->size ? TL_COMPARE(b->size, a->size) : strcmp(a->path, b->path);
}

// The largest go first. One that outweighs the others is left for its turn, when all threads can work on it.
static bool read_files(tl_read_ahead *ahead, uint64_t bytes) {
    TL_SORT(&ahead->traces, compare_sizes);
    file_batch batch = {ahead->options, ahead->traces.items};
    size_t count = ahead->traces.count;
    for (; count && (*batch.traces)->size > bytes / 4 * 3; count--) bytes -= (*batch.traces++)->size;
    return bytes < LEAST_BYTES || tl_run_parts(ahead->scratch, count, read_file, &batch);
}

bool tl_read_ahead_from(tl_read_ahead *ahead, const tl_input_file *files, size_t count) {
    unsigned needs = ahead->options->needs & (TL_NEED_TRACES | TL_NEED_SNAPSHOTS | TL_NEED_GRAPHS);
    if (needs != TL_NEED_TRACES || count < 2 || !seems_trace(files) || find(ahead, files->path) ||
        tl_thread_count(ahead->scratch->diag) < 2)
        return true;
    tl_end_read_ahead(ahead);
    uint64_t bytes = 0;
    for (size_t i = 0; i < TL_MIN(count, MOST_FILES) && bytes < MOST_BYTES; i++) {
        if (!seems_trace(&files[i]) || find(ahead, files[i].path)) continue;
        if (!add_file(ahead, &files[i])) return false;
        bytes += files[i].info.size;
    }
    return read_files(ahead, bytes);
}

tl_trace *tl_take_early_trace(tl_read_ahead *ahead, tl_arena *arena, const char *path, unsigned details) {
    tl_early_trace *early = details == ahead->options->details ? find(ahead, path) : NULL;
    tl_trace *trace = early ? early->trace : NULL;
    if (!trace) return NULL;
    early->trace = NULL;
    tl_arena_adopt(arena, &early->arena);
    for (size_t i = 0; i < early->diag.warning_count; i++)
        tl_repeat_warning(arena->diag, &early->diag.warnings[i]);
    return trace;
}

void tl_end_read_ahead(tl_read_ahead *ahead) {
    TL_EACH(tl_early_trace *const, early, &ahead->traces) {
        tl_arena_free(&(*early)->arena);
        tl_diag_free(&(*early)->diag);
    }
    ahead->traces.count = 0;
}
