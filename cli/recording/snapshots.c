#include "cli/recording/snapshots.h"

#include "analyzer/heap/summary.h"
#include "analyzer/leaks/leaks.h"
#include "cli/inputs.h"
#include "library/leak_lines.h"
#include "library/leaks.h"
#include "library/process_samples.h"
#include "writers/heap/gcdump.h"

typedef struct {
    tl_arena *scratch;
    const char *gcdump;
    tl_leak_watch *watch;
} digestion;

static void watch_heap(tl_leak_watch *watch, tl_catalogue *walk, const tl_heap *heap) {
    tl_arena *arena = &watch->arenas[watch->taken % TL_WATCHED_SNAPSHOTS];
    size_t count = TL_MIN(watch->taken + 1, TL_WATCHED_SNAPSHOTS);
    if (watch->taken++ >= TL_WATCHED_SNAPSHOTS)
        memmove(watch->summaries, watch->summaries + 1, (count - 1) * sizeof *watch->summaries);
    tl_arena_free(arena);
    tl_arena_free(&watch->report_arena);
    *arena = watch->report_arena = tl_arena_new(&watch->diag);
    tl_heap_history history = {watch->summaries, count, count};
    if (!tl_summarize_heap(arena, heap, TL_SUMMARY_PATHS | TL_SUMMARY_OWNERSHIP,
                           &watch->summaries[count - 1]) ||
        !tl_find_leaks(&watch->report_arena, &history, TL_DEFAULT_MIN_GROWTH, &watch->leaks) ||
        !tl_locate_leaks(walk, &watch->report_arena, &watch->leaks))
        watch->leaks = (tl_leak_report){0};
}

static bool write_gcdump(const digestion *work, const tl_heap *heap) {
    tl_output *out = tl_output_to_file(work->scratch, work->gcdump, 0600);
    if (out) tl_write_gcdump(out, heap);
    return out && tl_output_close(out);
}

static bool digest_heap(const digestion *work, tl_catalogue *walk, const tl_heap *heap) {
    if (work->gcdump && !write_gcdump(work, heap)) return false;
    if (!work->watch || !tl_ok(&work->watch->diag)) return true;
    if (!tl_name_fields_of(walk, heap, true)) return false;
    watch_heap(work->watch, walk, heap);
    return true;
}

const char *tl_digest_snapshot(tl_cli *cli, const char *path, tl_leak_watch *watch) {
    bool writes_gcdump = !tl_flag(cli, "no-gcdump");
    if (!writes_gcdump && !watch) return NULL;
    // While recording, the terminal's last line shows the recording's own progress.
    tl_diag diag = {.on_progress = watch ? NULL : cli->diag->on_progress,
                    .progress_context = cli->diag->progress_context};
    tl_arena scratch = tl_arena_new(&diag);
    int stem = (int)(strlen(path) - strlen(".nettrace.zst"));
    digestion work = {
        &scratch, writes_gcdump ? tl_format(watch ? &scratch : cli->arena, "%.*s.gcdump", stem, path) : NULL,
        watch};
    tl_open_options options = tl_read_open_options(cli, TL_NEED_ONE_GRAPH | TL_NEED_ADDRESSES, 0);
    options.paths = (tl_string_array){&path, 1, 1};
    tl_catalogue *walk = tl_ok(cli->diag) ? tl_open_catalogue(&diag, &options) : NULL;
    const tl_heap *heap = walk ? tl_query_chosen_heap(walk, 0) : NULL;
    bool ok = heap && digest_heap(&work, walk, heap);
    tl_close_catalogue(walk);
    if (!ok && writes_gcdump) TL_WARN(cli->diag, gcdump_not_written, path, diag.message);
    if (!ok && !writes_gcdump) TL_WARN(cli->diag, leaks_not_ranked, diag.message);
    if (watch && !tl_ok(&watch->diag)) TL_WARN(cli->diag, leaks_not_ranked, watch->diag.message);
    tl_arena_free(&scratch);
    tl_diag_free(&diag);
    return ok && !watch ? work.gcdump : NULL;
}

void tl_add_process_to_watch(tl_leak_watch *watch, const char *folder) {
    size_t count = TL_MIN(watch->taken, TL_WATCHED_SNAPSHOTS);
    if (count < 2 || !tl_ok(&watch->diag)) return;
    tl_catalogue *recording = tl_open_catalogue(&watch->diag, &(tl_open_options){.paths = {&folder, 1, 1}});
    tl_process_samples samples = recording ? tl_only_process_samples(recording) : (tl_process_samples){0};
    tl_add_process_memory(&watch->report_arena, &samples, &(tl_heap_history){watch->summaries, count, count},
                          &watch->leaks);
    tl_close_catalogue(recording);
}

void tl_leak_watch_free(tl_leak_watch *watch) {
    for (size_t i = 0; i < TL_WATCHED_SNAPSHOTS; i++) tl_arena_free(&watch->arenas[i]);
    tl_arena_free(&watch->report_arena);
    tl_diag_free(&watch->diag);
}
