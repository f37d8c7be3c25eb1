#include "tracelift_version.h"
#include "writers/export_formats.h"
#include "writers/profile/formats.h"
#include "writers/profile/totals.h"
#include "writers/text/json.h"

#include <inttypes.h>
#include <stdio.h>

// A frame's index and a comma. Stacks are nearly all of the file, so each is copied rather than formatted.
typedef struct {
    char text[15];
    uint8_t size;
} frame_text;

typedef struct {
    tl_arena *arena;
    tl_output *out;
    const tl_export *export;
    frame_text *frames;
    tl_i64_array weights; // Of the profile being written: they follow its samples.
    uint64_t done, expected;
} writer;

static bool prepare_frames(writer *self) {
    size_t count = self->export->profile->frames.count;
    if (!(self->frames = TL_NEW(self->arena, frame_text, count))) return false;
    for (size_t i = 0; i < count; i++) {
        frame_text *frame = &self->frames[i];
        uint32_t function = self->export->function_of_frame[i];
        if (function != TL_NONE)
            frame->size = (uint8_t)snprintf(frame->text, sizeof frame->text, "%" PRIu32 ",", function);
    }
    return true;
}

static void write_frame(tl_output *out, const tl_export_function *function, bool first) {
    if (!first) tl_write_string(out, ",\n");
    tl_write_string(out, "{\"name\":");
    tl_write_json_string(out, function->name);
    if (function->file) {
        tl_write_string(out, ",\"file\":");
        tl_write_json_string(out, function->file);
    }
    if (function->file && function->line) tl_print(out, ",\"line\":%" PRIu32, function->line);
    tl_write_char(out, '}');
}

// The labels follow the functions as frames.
static void write_head(tl_output *out, const tl_export *export, const char *name) {
    tl_write_string(out, "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\",\n"
                         "\"exporter\":\"tracelift@" TL_VERSION "\",\"activeProfileIndex\":0,\"name\":");
    tl_write_json_string(out, name);
    tl_write_string(out, ",\n\"shared\":{\"frames\":[\n");
    for (size_t i = 0; i < export->functions.count; i++)
        write_frame(out, &export->functions.items[i], i == 0);
    for (uint32_t i = 0; export->has_labels && i < export->profile->labels.entries.count; i++)
        write_frame(out, &(tl_export_function){.name = tl_interned_string(&export->profile->labels, i)},
                    false);
    tl_write_string(out, "]},\n\"profiles\":[\n");
}

static void begin_profile(writer *self, const char *name) {
    tl_cell_kind kind = tl_metric_describe(self->export->profile->metric)->kind;
    tl_write_string(self->out, "{\"type\":\"sampled\",\"name\":");
    tl_write_json_string(self->out, name);
    tl_print(self->out, ",\"unit\":\"%s\",\"samples\":[",
             kind == TL_CELL_DURATION ? "nanoseconds"
             : kind == TL_CELL_BYTES  ? "bytes"
                                      : "none");
    self->weights.count = 0;
}

// `id` is TL_NONE for a gap.
static bool add_sample(writer *self, uint32_t id, uint32_t label, int64_t weight) {
    tl_output *out = self->out;
    tl_stack stack = id == TL_NONE ? (tl_stack){0} : tl_profile_stack(self->export->profile, id);
    if (self->weights.count) tl_write_char(out, ',');
    tl_write_char(out, '[');
    for (uint32_t level = stack.depth; level;) {
        size_t room = (size_t)(out->end - out->at) / sizeof(frame_text);
        if (!room) tl_output_flush(out);
        uint8_t *at = out->at;
        for (const frame_text *frames = self->frames; room && level; room--) {
            const frame_text *frame = &frames[stack.frames[--level]];
            memcpy(at, frame, sizeof *frame);
            at += frame->size;
        }
        out->at = at - (!level && label == TL_NONE); // Takes back the last comma.
    }
    if (label != TL_NONE) tl_write_integer(out, (int64_t)(self->export->functions.count + label));
    tl_write_char(out, ']');
    return TL_PUSH(self->arena, &self->weights, weight);
}

static void end_profile(writer *self) {
    int64_t end = 0;
    tl_write_string(self->out, "],\n\"weights\":[");
    for (size_t i = 0; i < self->weights.count; i++) {
        if (i) tl_write_char(self->out, ',');
        tl_write_integer(self->out, self->weights.items[i]);
        if (__builtin_add_overflow(end, self->weights.items[i], &end)) end = INT64_MAX;
    }
    tl_print(self->out, "],\"startValue\":0,\"endValue\":%" PRId64 "}", end);
}

static bool write_all_threads(writer *self, const char *name, bool by_label) {
    tl_arena scratch = tl_arena_new(self->arena->diag);
    tl_stack_totals totals;
    bool ok = tl_flame_totals(&scratch, self->export, by_label, &totals);
    self->expected += totals.rows.count;
    begin_profile(self, name);
    for (size_t i = 0; ok && i < totals.rows.count; i++) {
        const tl_stack_total *row = &totals.rows.items[i];
        if (i + TL_PREFETCH_STEPS < totals.rows.count)
            tl_prefetch_stack(self->export->profile, row[TL_PREFETCH_STEPS].stack);
        ok = add_sample(self, row->stack, row->label, row->weight);
        tl_export_progress(scratch.diag, self->done++, self->expected);
    }
    end_profile(self);
    tl_arena_free(&scratch);
    return ok;
}

static bool write_thread(writer *self, const tl_export_thread *thread) {
    const tl_export *export = self->export;
    bool has_gaps = export->has_time && tl_weighs_time(export->profile);
    int64_t now = export->earliest;
    uint32_t previous = TL_NONE;
    tl_span_reader spans = {.export = export, .thread = thread};
    begin_profile(self, thread->thread->name);
    for (tl_span span; tl_next_span(&spans, &span);) {
        if (has_gaps && span.start > now) {
            if (!add_sample(self, TL_NONE, TL_NONE, span.start - now)) return false;
            now = span.start;
            previous = TL_NONE;
        }
        if (previous != TL_NONE && tl_compare_stack_names(export, previous, span.stack) == 0)
            TL_LAST(&self->weights) += span.duration;
        else if (!add_sample(self, span.stack, TL_NONE, span.duration))
            return false;
        if (__builtin_add_overflow(now, span.duration, &now)) now = INT64_MAX;
        previous = span.stack;
    }
    end_profile(self);
    tl_progress(self->arena->diag, TL_WRITING_TASK, self->done += thread->sample_count, self->expected);
    return true;
}

bool tl_write_speedscope(tl_arena *scratch, tl_output *out, const tl_export *export) {
    if (export->has_negative_weights)
        return tl_fail(scratch->diag, TL_ERROR_UNSUPPORTED_FORMAT,
                       "speedscope cannot show negative amounts. Write a .pb.gz or .folded file instead.");
    const tl_profile *profile = export->profile;
    const char *title = tl_metric_describe(profile->metric)->title;
    const char *name = tl_format(scratch, "%s: %s", export->program, title);
    writer self = {.arena = scratch, .out = out, .export = export, .expected = export->record_count};
    if (!name || !prepare_frames(&self)) return false;
    write_head(out, export, name);
    bool has_threads = profile->metric != TL_METRIC_RETAINED;
    if (!write_all_threads(&self, has_threads ? "All threads" : title, false)) return false;
    if (has_threads && export->has_labels) {
        tl_write_string(out, ",\n");
        if (!write_all_threads(&self, "All threads, with types", true)) return false;
    }
    for (size_t i = 0; has_threads && i < export->threads.count && !out->stopped; i++) {
        tl_write_string(out, ",\n");
        if (!write_thread(&self, &export->threads.items[i])) return false;
    }
    tl_write_string(out, "]}\n");
    return tl_ok(scratch->diag);
}

const tl_export_format tl_export_speedscope = {
    .name = "speedscope",
    .usual_extension = ".speedscope.json",
    .extensions = {".json", ".speedscope"},
    .before_path = "drop ",
    .after_path = " on https://www.speedscope.app",
    .large_size = 20 << 20,
    .write_profile = tl_write_speedscope,
};
