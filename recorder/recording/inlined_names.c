#include "recorder/recording/inlined_names.h"

#include "base/output.h"
#include "readers/symbols/program_files.h"
#include "readers/trace/trace_reader.h"

typedef struct {
    tl_arena *arena;
    tl_recording *recording;
} name_job;

static bool write_list(const name_job *job, const tl_program_file *file) {
    const char *path = tl_recording_path(job->arena, job->recording, file->path);
    tl_output *out =
        path && tl_make_parents(job->arena, path, 0700) ? tl_output_to_file(job->arena, path, 0600) : NULL;
    if (!out) return false;
    tl_write(out, file->bytes.data, file->bytes.size);
    job->recording->copied_bytes += (int64_t)file->bytes.size;
    return tl_output_close(out);
}

static bool store_names_of(void *context, const tl_input *input) {
    const name_job *job = context;
    const tl_trace *trace = tl_read_trace(job->arena, input->stream, TL_READ_LEAVES_ONLY, NULL);
    tl_symbol_store *store = trace ? tl_symbol_store_new(job->arena) : NULL;
    const char *root = tl_path_of_root(job->arena, job->recording->root);
    tl_program_file_array files = {0};
    if (!store || !root) return false;
    tl_symbol_store_set_root(store, root);
    return tl_symbol_store_add_modules(store, &trace->modules, job->recording->executable) &&
           tl_collect_inlined_names(job->arena, store, trace, &files) &&
           (!files.count || write_list(job, files.items));
}

void tl_store_inlined_names(tl_recording *recording) {
    tl_diag ignored = {0};
    tl_arena scratch = tl_arena_new(&ignored);
    const char *path = tl_recording_path(&scratch, recording, TL_TRACE_FILE);
    if (path) tl_visit_inputs(&ignored, path, store_names_of, &(name_job){&scratch, recording});
    tl_arena_free(&scratch);
    tl_diag_free(&ignored);
}
