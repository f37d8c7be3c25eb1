#include "readers/pprof/pprof.h"

#include "model/pprof_names.h"
#include "model/slices.h"
#include "readers/pprof/tables.h"

// clang-format off
enum { PROFILE_TIME = 9, PROFILE_DURATION, PROFILE_PERIOD = 12, PROFILE_DEFAULT_TYPE = 14 };
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATION = 1, SAMPLE_VALUE, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT, LABEL_NUMBER };
enum { RECORDING_PROCESS = 1, RECORDING_START, RECORDING_DURATION, RECORDING_LOST, RECORDING_COMPLETE,
       RECORDING_RUNTIME, RECORDING_SAMPLER, RECORDING_PROGRAM };
enum { PIECE_UNIT, PIECE_COUNT, PIECE_WEIGHT, PIECE_EVENTS, PIECE_SIZE };
// clang-format on

enum {
    LARGEST_FILE = 1 << 30,
    DEEPEST_STACK = 1 << 16,
    MOST_MOMENTS_MADE = 1 << 22
};

// The limit on sums of amounts and of times, which keeps them far from overflow.
static const uint64_t MOST = UINT64_C(1) << 60;

typedef struct {
    uint64_t unit, events;
    size_t order;
    tl_single_sample sample;
} piece;

typedef struct {
    tl_pprof_file file;
    size_t weight_column, count_column; // The latter is SIZE_MAX if there is none.
    tl_intern_table threads;
    TL_ARRAY(piece) pieces;
    uint64_t total_weight, total_count, total_events;
    tl_u64_array locations, values, stored_pieces; // Of the sample in hand.
    tl_u32_array stack;
} reader;

static bool is_type(tl_pprof_file *file, size_t column, tl_pprof_type wanted) {
    tl_pprof_integers type = tl_pprof_integers_of(file, file->sample_types.items[column]);
    return strcmp(tl_pprof_string(file, type.at[TYPE_NAME]), wanted.name) == 0 &&
           strcmp(tl_pprof_string(file, type.at[TYPE_UNIT]), wanted.unit) == 0;
}

static bool refuse_difference(tl_pprof_file *file) {
    return tl_fail(file->scratch->diag, TL_ERROR_UNSUPPORTED_FORMAT,
                   "%s is the difference between two profiles. Open it with `go tool pprof`, or give the "
                   "profiles themselves.",
                   file->name);
}

// As in pprof: the default type, or else the last.
static bool choose_columns(reader *self) {
    tl_pprof_file *file = &self->file;
    const char *preferred = tl_pprof_string(file, file->summary.at[PROFILE_DEFAULT_TYPE]);
    self->weight_column = self->count_column = SIZE_MAX;
    for (size_t column = 0; column < file->sample_types.count; column++) {
        for (tl_metric metric = TL_METRIC_CPU; metric <= TL_METRIC_RETAINED; metric++) {
            tl_pprof_type weight = tl_pprof_weight_type(metric);
            if (is_type(file, column, (tl_pprof_type){TL_PPROF_BASE, weight.unit}))
                return refuse_difference(file);
            if (!is_type(file, column, weight) || (*preferred && strcmp(preferred, weight.name) != 0))
                continue;
            self->weight_column = column;
            file->profile->metric = metric;
        }
    }
    for (size_t column = 0; column < file->sample_types.count; column++)
        if (is_type(file, column, tl_pprof_count_type(file->profile->metric))) self->count_column = column;
    file->profile->counts_objects =
        file->profile->metric == TL_METRIC_ALLOC && self->count_column != SIZE_MAX;
    if (!file->sample_types.count) return tl_pprof_damaged(file, "it has no sample types");
    return self->weight_column != SIZE_MAX
               ? tl_ok(file->scratch->diag)
               : tl_fail(file->scratch->diag, TL_ERROR_UNSUPPORTED_FORMAT,
                         "%s is a pprof file of something that tracelift does not measure. Open it with `go "
                         "tool pprof`.",
                         file->name);
}

static bool add_part(tl_pprof_file *file, const tl_pprof_integers *stored) {
    tl_profile *profile = file->profile;
    const tl_part *last = profile->parts.count ? &TL_LAST(&profile->parts) : NULL;
    int64_t start = last ? last->start + last->duration : 0;
    if (stored->at[RECORDING_DURATION] > MOST - (uint64_t)start)
        return tl_pprof_damaged(file, "its duration is impossible");
    tl_part part = {
        .name = tl_profile_string(profile, file->name),
        .command_line = tl_profile_string(profile, tl_pprof_string(file, stored->at[RECORDING_PROGRAM])),
        .runtime = tl_profile_string(profile, tl_pprof_string(file, stored->at[RECORDING_RUNTIME])),
        .sampler = tl_profile_string(profile, tl_pprof_string(file, stored->at[RECORDING_SAMPLER])),
        .process_id = (uint32_t)stored->at[RECORDING_PROCESS],
        .start_unix_ns = (int64_t)stored->at[RECORDING_START],
        .start = start,
        .duration = (int64_t)stored->at[RECORDING_DURATION],
        .lost_events = stored->at[RECORDING_LOST],
        .complete = stored->at[RECORDING_COMPLETE]};
    if (!tl_ok(file->scratch->diag) || !TL_PUSH(profile->arena, &profile->parts, part)) return false;
    if (!part.complete) return TL_DAMAGE(file->scratch->diag, pprof_of_cut_recording, file->name);
    return !part.lost_events || TL_DAMAGE(file->scratch->diag, pprof_of_lossy_recording, file->name);
}

static bool add_parts(tl_pprof_file *file) {
    TL_EACH(const tl_cursor, message, &file->recordings) {
        tl_pprof_integers stored = tl_pprof_integers_of(file, *message);
        if (!add_part(file, &stored)) return false;
    }
    return file->recordings.count ||
           add_part(file,
                    &(tl_pprof_integers){.at = {[RECORDING_START] = file->summary.at[PROFILE_TIME],
                                                [RECORDING_DURATION] = file->summary.at[PROFILE_DURATION],
                                                [RECORDING_COMPLETE] = true}});
}

static void read_label(reader *self, tl_cursor message, tl_thread *thread, tl_single_sample *sample) {
    tl_pprof_file *file = &self->file;
    tl_pprof_integers label = tl_pprof_integers_of(file, message);
    const char *key = tl_pprof_string(file, label.at[LABEL_KEY]),
               *text = tl_pprof_string(file, label.at[LABEL_TEXT]);
    if (strcmp(key, TL_PPROF_THREAD) == 0 && *text) thread->name = text;
    if (strcmp(key, TL_PPROF_THREAD_ID) == 0) thread->id = label.at[LABEL_NUMBER];
    if (strcmp(key, TL_PPROF_PROCESS_ID) == 0) thread->process_id = (uint32_t)label.at[LABEL_NUMBER];
    if (strcmp(key, TL_PPROF_TYPE) == 0 && *text)
        sample->label = tl_intern_string(file->profile->arena, &file->profile->labels, text);
}

static uint32_t add_thread(reader *self, tl_thread thread) {
    tl_profile *profile = self->file.profile;
    thread.name = tl_profile_string(profile, thread.name);
    uint64_t key[] = {thread.id, thread.process_id, (uintptr_t)thread.name};
    uint32_t id = tl_intern(self->file.scratch, &self->threads, key, sizeof key);
    if (id == profile->threads.count) (void)TL_PUSH(profile->arena, &profile->threads, thread);
    return id;
}

static uint32_t add_stack(reader *self) {
    tl_pprof_file *file = &self->file;
    self->stack.count = 0;
    TL_EACH(const uint64_t, id, &self->locations) {
        uint32_t location = tl_map_get(&file->location_ids, *id);
        if (location == TL_NONE || self->stack.count > DEEPEST_STACK) {
            tl_pprof_damaged(file,
                             location == TL_NONE ? "a location is missing" : "a stack is impossibly deep");
            return TL_NONE;
        }
        for (uint32_t i = file->frame_starts.items[location]; i < file->frame_starts.items[location + 1]; i++)
            if (!TL_PUSH(file->scratch, &self->stack, file->frames.items[i])) return TL_NONE;
    }
    if (!self->stack.count &&
        !TL_PUSH(file->scratch, &self->stack, tl_profile_add_named_frame(file->profile, TL_NO_STACK_FRAME)))
        return TL_NONE;
    if (!tl_pprof_spend(file, self->stack.count)) return TL_NONE;
    return tl_profile_add_stack(file->profile, self->stack.items, self->stack.count);
}

static bool add_piece(reader *self, tl_single_sample sample, const uint64_t stored[PIECE_SIZE]) {
    size_t parts = self->file.profile->parts.count;
    if (stored[PIECE_UNIT] >= (parts > 1 ? parts : TL_MOST_SLICES) ||
        stored[PIECE_WEIGHT] > MOST - self->total_weight || stored[PIECE_COUNT] > MOST - self->total_count ||
        stored[PIECE_EVENTS] > MOST - self->total_events)
        return tl_pprof_damaged(&self->file, "a sample is impossible");
    self->total_weight += stored[PIECE_WEIGHT];
    self->total_count += stored[PIECE_COUNT];
    self->total_events += stored[PIECE_EVENTS];
    sample.weight = (int64_t)stored[PIECE_WEIGHT];
    sample.count = (int64_t)stored[PIECE_COUNT];
    return TL_PUSH(self->file.scratch, &self->pieces,
                   (piece){stored[PIECE_UNIT], TL_MAX(stored[PIECE_EVENTS], 1), self->pieces.count, sample});
}

static bool add_pieces(reader *self, tl_single_sample sample) {
    uint64_t weight = self->values.items[self->weight_column], before = self->total_weight;
    uint64_t count = self->count_column == SIZE_MAX ? 1 : self->values.items[self->count_column];
    if (weight > INT64_MAX || count > INT64_MAX) return refuse_difference(&self->file);
    if (!self->file.recordings.count && !self->stored_pieces.count)
        return !weight || add_piece(self, sample, (const uint64_t[]){0, count, weight, 0});
    for (size_t i = 0; i + PIECE_SIZE <= self->stored_pieces.count; i += PIECE_SIZE)
        if (!add_piece(self, sample, &self->stored_pieces.items[i])) return false;
    return (self->file.recordings.count && self->total_weight - before == weight) ||
           tl_pprof_damaged(&self->file, "its samples do not fit its recordings");
}

static bool read_sample(reader *self, tl_cursor message) {
    tl_arena *scratch = self->file.scratch;
    tl_thread thread = {.name = "All threads"};
    tl_single_sample sample = {.label = TL_NONE};
    self->locations.count = self->values.count = self->stored_pieces.count = 0;
    for (tl_wire_field field; tl_next_field(&message, &field);) {
        if (field.number == SAMPLE_LOCATION) tl_add_field_values(scratch, &message, &field, &self->locations);
        if (field.number == SAMPLE_VALUE) tl_add_field_values(scratch, &message, &field, &self->values);
        if (field.number == TL_PPROF_OWN)
            tl_add_field_values(scratch, &message, &field, &self->stored_pieces);
        if (field.number == SAMPLE_LABEL) read_label(self, field.bytes, &thread, &sample);
    }
    if (message.failed || self->values.count != self->file.sample_types.count)
        return tl_pprof_damaged(&self->file, "a sample lacks its values");
    sample.thread = add_thread(self, thread);
    sample.stack = add_stack(self);
    return tl_ok(scratch->diag) && add_pieces(self, sample);
}

static int compare_pieces(const void *left, const void *right) {
    const piece *a = left, *b = right;
    return a->unit != b->unit ? TL_COMPARE(a->unit, b->unit) : TL_COMPARE(a->order, b->order);
}

// If the profile counts objects, this splits the amount evenly into one sample for each allocation event.
// Otherwise it adds one sample.
static bool add_moments(tl_profile *profile, const piece *whole) {
    tl_single_sample rest = whole->sample;
    if (!profile->counts_objects && profile->metric == TL_METRIC_ALLOC) rest.count = (int64_t)whole->events;
    for (int64_t left = profile->counts_objects ? (int64_t)whole->events : 1; left; left--) {
        tl_single_sample one = rest;
        rest.weight -= one.weight /= left;
        rest.count -= one.count /= left;
        if (!tl_profile_add_sample(profile, one)) return false;
    }
    return true;
}

static bool fill_profile(reader *self) {
    tl_profile *profile = self->file.profile;
    const tl_pprof_integers *summary = &self->file.summary;
    bool has_parts = profile->parts.count > 1;
    profile->period = summary->at[PROFILE_PERIOD] < MOST ? (int64_t)summary->at[PROFILE_PERIOD] : 0;
    if (self->total_events > MOST_MOMENTS_MADE) profile->counts_objects = false;
    TL_SORT(&self->pieces, compare_pieces);
    size_t units = has_parts            ? profile->parts.count
                   : self->pieces.count ? TL_LAST(&self->pieces).unit + 1
                                        : 1;
    for (size_t unit = 0, next = 0; unit < units; unit++) {
        uint32_t first = (uint32_t)profile->times.count;
        if (has_parts) profile->parts.items[unit].first_moment = first;
        if (!TL_PUSH(profile->arena, &profile->slice_starts, first)) return false;
        for (; next < self->pieces.count && self->pieces.items[next].unit == unit; next++) {
            self->pieces.items[next].sample.time = profile->parts.items[has_parts ? unit : 0].start;
            if (!add_moments(profile, &self->pieces.items[next])) return false;
        }
    }
    return true;
}

bool tl_read_pprof(tl_arena *arena, tl_stream *stream, tl_profile *profile) {
    tl_arena scratch = tl_arena_new(arena->diag);
    *profile = tl_profile_new(arena, TL_METRIC_CPU);
    reader self = {.file = {.scratch = &scratch, .name = stream->name, .profile = profile}};
    tl_bytes bytes;
    bool ok = tl_stream_read_all(stream, &scratch, LARGEST_FILE, &bytes) &&
              (!stream->problem[0] || tl_pprof_damaged(&self.file, stream->problem)) &&
              tl_read_pprof_tables(&self.file, bytes) && choose_columns(&self) && add_parts(&self.file);
    for (size_t i = 0; ok && i < self.file.samples.count; i++)
        ok = read_sample(&self, self.file.samples.items[i]);
    ok = ok && fill_profile(&self);
    tl_arena_free(&scratch);
    return ok;
}
