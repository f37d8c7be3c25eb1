#include "model/slices.h"
#include "proto/pprof.pb-c.h"
#include "writers/export_formats.h"
#include "writers/profile/formats.h"
#include "writers/profile/protobuf.h"

#include <inttypes.h>

// The fields of Profile that are written one message at a time.
enum {
    FIELD_SAMPLE = 2,
    FIELD_MAPPING = 3,
    FIELD_LOCATION = 4,
    FIELD_FUNCTION = 5,
    FIELD_RECORDING = 1001
};

// A sample's amounts in one recording or slice.
typedef struct {
    uint32_t unit, earlier; // `earlier` is the same sample's piece before this one, or TL_NONE.
    int64_t count, weight, events;
} piece;

typedef struct {
    uint32_t stack, label, endpoint, last_piece;
} sample_row;

typedef struct {
    tl_arena *arena;
    tl_output *out;
    const tl_export *export;
    tl_intern_table strings;
    tl_map mappings, functions; // To their ids.
    uint32_t *location_of_frame;
    uint32_t single_locations;       // Those of one frame each come first.
    tl_intern_table spans;           // The frames of the other locations.
    TL_ARRAY(Pprof__Label *) labels; // Of the next sample.
    tl_u64_array locations;          // Of the next sample.
    tl_u32_array unit_starts;
    // Of the thread in hand.
    TL_ARRAY(sample_row) rows;
    TL_ARRAY(piece) pieces;
    tl_map row_ids;
    tl_i64_array numbers;
} writer;

// A failure sticks in the diag, and discards the output.
static int64_t string_index(writer *self, const char *text) {
    uint32_t id = text ? tl_intern_string(self->arena, &self->strings, text) : TL_NONE;
    return id == TL_NONE ? 0 : id;
}

// Without `has_functions`, pprof would look for a binary of this name to take symbols from.
static uint64_t mapping_id(writer *self, const char *module) {
    if (!*module) return 0;
    Pprof__Mapping mapping = PPROF__MAPPING__INIT;
    mapping.filename = string_index(self, module);
    uint32_t *id = tl_map_at(self->arena, &self->mappings, (uint64_t)mapping.filename);
    if (!id || *id != TL_NONE) return id ? *id : 0;
    mapping.id = *id = (uint32_t)self->mappings.count;
    mapping.has_functions = mapping.has_filenames = mapping.has_line_numbers = true;
    tl_write_message_field(self->out, FIELD_MAPPING, &mapping.base);
    return mapping.id;
}

// pprof keeps the file with the function, so a function whose lines are in two files is written twice.
// `system_name` stays empty: if it equalled the name, pprof would cut off the parameters as if it were C++.
static uint64_t function_id(writer *self, uint32_t number, const tl_frame *frame) {
    const tl_function *original = &self->export->profile->functions.items[frame->function];
    const char *file = frame->file;
    const tl_export_function *known = &self->export->functions.items[number];
    Pprof__Function function = PPROF__FUNCTION__INIT;
    function.filename = string_index(self, file ? file : known->file);
    uint32_t *id =
        tl_map_at(self->arena, &self->functions, tl_pair(frame->function, (uint32_t)function.filename));
    if (!id || *id != TL_NONE) return id ? *id : 0;
    function.id = *id = (uint32_t)self->functions.count;
    function.name = string_index(self, known->unmarked_name);
    if (function.filename == string_index(self, known->file)) function.start_line = known->line;
    if (strcmp(original->name, known->unmarked_name) != 0)
        function.plain_name = string_index(self, original->name);
    function.signature = string_index(self, original->signature);
    function.type_length = original->type_length;
    if (original->category) function.category = string_index(self, tl_category_name(original->category));
    function.in_library = original->in_library;
    tl_write_message_field(self->out, FIELD_FUNCTION, &function.base);
    return function.id;
}

static const char *module_of(const writer *self, uint32_t frame) {
    return self->export->functions.items[self->export->function_of_frame[frame]].module;
}

// pprof takes all of a location's lines but the last to be inlined.
static bool write_location(writer *self, uint32_t id, tl_stack span) {
    const tl_profile *profile = self->export->profile;
    Pprof__Line *lines = TL_NEW(self->arena, Pprof__Line, span.depth),
                **list = TL_NEW(self->arena, Pprof__Line *, span.depth);
    if (!lines || !list) return false;
    for (uint32_t i = 0; i < span.depth; i++) {
        const tl_frame *frame = &profile->frames.items[span.frames[i]];
        pprof__line__init(list[i] = &lines[i]);
        lines[i].function_id = function_id(self, self->export->function_of_frame[span.frames[i]], frame);
        lines[i].line = frame->line;
        if (i + 1 == span.depth) break;
        lines[i].approximate = frame->approximate;
        lines[i].module = string_index(self, module_of(self, span.frames[i]));
    }
    uint32_t outermost = span.frames[span.depth - 1];
    Pprof__Location location = PPROF__LOCATION__INIT;
    location.id = id;
    location.mapping_id = mapping_id(self, module_of(self, outermost));
    location.approximate = profile->frames.items[outermost].approximate;
    location.n_line = span.depth;
    location.line = list;
    tl_write_message_field(self->out, FIELD_LOCATION, &location.base);
    return tl_ok(self->arena->diag);
}

static bool write_locations(writer *self) {
    const tl_export *export = self->export;
    if (!(self->location_of_frame = TL_NEW(self->arena, uint32_t, export->profile->frames.count)))
        return false;
    mapping_id(self, export->program); // pprof takes the first for the program.
    for (uint32_t i = 0; i < export->profile->frames.count; i++) {
        if (export->function_of_frame[i] == TL_NONE || export->profile->frames.items[i].inlined) continue;
        if (!write_location(self, self->location_of_frame[i] = ++self->single_locations, (tl_stack){&i, 1}))
            return false;
    }
    return tl_ok(self->arena->diag);
}

// Takes a frame and those inlined into it off the leaf end of the stack. 0 on failure.
static uint32_t take_location(writer *self, tl_stack *stack) {
    const tl_frame *frames = self->export->profile->frames.items;
    tl_stack span = {stack->frames, 1};
    while (span.depth < stack->depth && frames[span.frames[span.depth - 1]].inlined) span.depth++;
    *stack = (tl_stack){stack->frames + span.depth, stack->depth - span.depth};
    if (!frames[span.frames[0]].inlined) return self->location_of_frame[span.frames[0]];
    size_t known = self->spans.entries.count;
    uint32_t index = tl_intern(self->arena, &self->spans, span.frames, span.depth * sizeof *span.frames);
    uint32_t id = self->single_locations + index + 1;
    return index != TL_NONE && (index < known || write_location(self, id, span)) ? id : 0;
}

// A label has a text or a number. pprof ignores one that has neither.
static bool add_label(writer *self, const char *key, const char *text, uint64_t number) {
    if (text ? !*text : !number) return true;
    Pprof__Label *label = TL_NEW(self->arena, Pprof__Label, 1);
    if (!label) return false;
    pprof__label__init(label);
    label->key = string_index(self, key);
    label->str = string_index(self, text);
    label->num = (int64_t)number;
    return TL_PUSH(self->arena, &self->labels, label);
}

static bool add_tags(writer *self) {
    TL_EACH(const char *const, tag, &self->export->tags) {
        size_t length = strcspn(*tag, "=");
        const char *key = tl_copy(self->arena, *tag, length);
        if (!key || !add_label(self, key, *tag + length + ((*tag)[length] == '='), 0)) return false;
    }
    return true;
}

// A thread's samples are in time order, so a row's newest piece is the only one that can still grow.
static bool add_sample(writer *self, tl_sample sample) {
    const tl_profile *profile = self->export->profile;
    sample_row first = {sample.stack, tl_sample_label(profile, &sample), tl_sample_endpoint(profile, &sample),
                        TL_NONE};
    uint32_t *id = tl_map_at(self->arena, &self->row_ids, tl_pair(first.stack, sample.context));
    if (!id || (*id == TL_NONE && !TL_PUSH(self->arena, &self->rows, first))) return false;
    if (*id == TL_NONE) *id = (uint32_t)self->rows.count - 1;
    uint32_t *last = &self->rows.items[*id].last_piece;
    for (tl_piece taken; tl_take_piece(profile, &self->unit_starts, &sample, &taken);) {
        if (*last == TL_NONE || self->pieces.items[*last].unit != taken.unit) {
            if (!TL_PUSH(self->arena, &self->pieces, (piece){.unit = taken.unit, .earlier = *last}))
                return false;
            *last = (uint32_t)self->pieces.count - 1;
        }
        self->pieces.items[*last].count += taken.samples;
        self->pieces.items[*last].weight += taken.weight;
        if (profile->metric == TL_METRIC_ALLOC)
            self->pieces.items[*last].events += profile->counts_objects ? 1 : taken.samples;
    }
    return true;
}

static bool list_pieces(writer *self, const sample_row *row, int64_t values[2]) {
    self->numbers.count = 0;
    for (uint32_t i = row->last_piece; i != TL_NONE; i = self->pieces.items[i].earlier) {
        const piece *one = &self->pieces.items[i];
        int64_t numbers[] = {one->unit, one->count, one->weight, one->events};
        for (size_t n = 0; n < TL_COUNT_OF(numbers) && self->export->profile->parts.count; n++)
            if (!TL_PUSH(self->arena, &self->numbers, numbers[n])) return false;
        values[0] += one->count;
        values[1] += one->weight;
    }
    return true;
}

static bool write_sample(writer *self, const sample_row *row) {
    const tl_profile *profile = self->export->profile;
    tl_stack stack = tl_profile_stack(profile, row->stack);
    if (!TL_RESERVE(self->arena, &self->locations, stack.depth) || !TL_RESERVE(self->arena, &self->labels, 2))
        return false;
    size_t depth = 0;
    while (stack.depth)
        if (!(self->locations.items[depth++] = take_location(self, &stack))) return false;
    int64_t values[2] = {0};
    if (!list_pieces(self, row, values)) return false;
    Pprof__Sample sample = PPROF__SAMPLE__INIT;
    sample.n_location_id = depth;
    sample.location_id = self->locations.items;
    sample.n_value = TL_COUNT_OF(values);
    sample.value = values;
    sample.n_piece = self->numbers.count;
    sample.piece = self->numbers.items;
    sample.n_label = self->labels.count;
    sample.label = self->labels.items;
    Pprof__Label type = PPROF__LABEL__INIT;
    if (row->label != TL_NONE) {
        type.key = string_index(self, TL_PPROF_TYPE);
        type.str = string_index(self, tl_interned_string(&profile->labels, row->label));
        sample.label[sample.n_label++] = &type;
    }
    Pprof__Label endpoint = PPROF__LABEL__INIT;
    if (row->endpoint != TL_NONE) {
        endpoint.key = string_index(self, TL_PPROF_ENDPOINT);
        endpoint.str = string_index(self, tl_interned_string(&profile->endpoints, row->endpoint));
        sample.label[sample.n_label++] = &endpoint;
    }
    tl_write_message_field(self->out, FIELD_SAMPLE, &sample.base);
    return true;
}

static bool add_thread_labels(writer *self, const tl_thread *thread) {
    return self->export->profile->metric == TL_METRIC_RETAINED ||
           (add_label(self, TL_PPROF_THREAD, thread->name, 0) &&
            add_label(self, TL_PPROF_THREAD_ID, NULL, thread->id) &&
            add_label(self, TL_PPROF_PROCESS_ID, NULL, thread->process_id));
}

static bool write_samples(writer *self) {
    if (!add_tags(self) || !tl_profile_units(self->arena, self->export->profile, &self->unit_starts))
        return false;
    size_t tag_count = self->labels.count, done = 0;
    TL_EACH(const tl_export_thread, thread, &self->export->threads) {
        self->labels.count = tag_count;
        if (!add_thread_labels(self, thread->thread)) return false;
        for (uint32_t i = 0; i < thread->sample_count; i++)
            if (!add_sample(self, self->export->profile->all_samples.items[thread->samples[i]])) return false;
        TL_EACH(const sample_row, row, &self->rows) {
            if (!write_sample(self, row)) return false;
        }
        self->rows.count = self->pieces.count = 0;
        tl_map_release(self->arena, &self->row_ids);
        tl_progress(self->arena->diag, TL_WRITING_TASK, done += thread->sample_count,
                    self->export->record_count);
    }
    return true;
}

// Neither the capture's path nor the program's arguments: these files are shared, and those may be private.
static const char *describe_part(tl_arena *arena, const tl_part *part) {
    const char *program = tl_program_name(arena, part->command_line);
    if (!program) return NULL;
    return tl_format(arena,
                     "capture: pid=%" PRIu32 " runtime=%s sampler=%s duration_ns=%" PRId64
                     " lost_events=%" PRIu64 " complete=%s program=%s",
                     part->process_id, *part->runtime ? part->runtime : "unknown",
                     *part->sampler ? part->sampler : "none", part->duration, part->lost_events,
                     part->complete ? "yes" : "no", program);
}

static void write_recording(writer *self, const tl_part *part) {
    Pprof__Recording recording = PPROF__RECORDING__INIT;
    recording.process_id = part->process_id;
    recording.start_unix_nanos = part->start_unix_ns;
    recording.duration_nanos = part->duration;
    recording.lost_events = part->lost_events;
    recording.complete = part->complete;
    recording.runtime = string_index(self, part->runtime);
    recording.sampler = string_index(self, part->sampler);
    const char *program = tl_program_name(self->arena, part->command_line);
    if (program && strcmp(program, TL_UNKNOWN_PROGRAM) != 0) recording.program = string_index(self, program);
    tl_write_message_field(self->out, FIELD_RECORDING, &recording.base);
}

tl_pprof_header tl_pprof_header_of(const tl_export *export) {
    const tl_profile *profile = export->profile;
    tl_pprof_type weight = tl_pprof_weight_type(profile->metric);
    tl_pprof_header header = {tl_pprof_count_type(profile->metric), weight, weight,
                              .period = profile->period};
    if (profile->metric == TL_METRIC_ALLOC && !profile->counts_objects) header.count.name = "samples";
    if (export->is_difference) header.count = (tl_pprof_type){TL_PPROF_BASE, weight.unit};
    TL_EACH(const tl_part, part, &profile->parts) {
        if (__builtin_add_overflow(header.duration_ns, part->duration, &header.duration_ns))
            header.duration_ns = INT64_MAX;
        if (part->start_unix_ns > 0 && (!header.start_unix_ns || part->start_unix_ns < header.start_unix_ns))
            header.start_unix_ns = part->start_unix_ns;
    }
    return header;
}

static Pprof__ValueType value_type(writer *self, tl_pprof_type names) {
    Pprof__ValueType type = PPROF__VALUE_TYPE__INIT;
    type.type = string_index(self, names.name);
    type.unit = string_index(self, names.unit);
    return type;
}

// The strings come last, when all are known.
static bool write_summary(writer *self, const tl_pprof_header *header) {
    const tl_profile *profile = self->export->profile;
    Pprof__Profile summary = PPROF__PROFILE__INIT;
    Pprof__ValueType count = value_type(self, header->count), weight = value_type(self, header->weight),
                     period = value_type(self, header->period_type), *types[] = {&count, &weight};
    summary.n_sample_type = TL_COUNT_OF(types);
    summary.sample_type = types;
    summary.default_sample_type = weight.type;
    summary.period_type = &period;
    summary.period = header->period;
    summary.time_nanos = header->start_unix_ns;
    summary.duration_nanos = header->duration_ns;

    if (!(summary.comment = TL_NEW(self->arena, int64_t, profile->parts.count))) return false;
    TL_EACH(const tl_part, part, &profile->parts) {
        write_recording(self, part);
        summary.comment[summary.n_comment++] = string_index(self, describe_part(self->arena, part));
    }

    if (!(summary.string_table = TL_NEW(self->arena, char *, self->strings.entries.count))) return false;
    TL_EACH(const tl_interned, string, &self->strings.entries) {
        summary.string_table[summary.n_string_table++] = tl_proto_string(string->bytes);
    }
    tl_write_message(self->out, &summary.base);
    return tl_ok(self->arena->diag);
}

bool tl_write_pprof_with_header(tl_arena *scratch, tl_output *out, const tl_export *export,
                                const tl_pprof_header *header) {
    writer self = {.arena = scratch, .out = out, .export = export};
    string_index(&self, "");
    return write_locations(&self) && write_samples(&self) && write_summary(&self, header);
}

bool tl_write_pprof(tl_arena *scratch, tl_output *out, const tl_export *export) {
    tl_pprof_header header = tl_pprof_header_of(export);
    return tl_write_pprof_with_header(scratch, out, export, &header);
}

const tl_export_format tl_export_pprof = {
    .name = "pprof",
    .usual_extension = ".pb.gz",
    .extensions = {".pb", ".pprof", ".prof"},
    .before_path = "go tool pprof -http=localhost:8080 ",
    .after_path = "",
    .uncompressed_extension = ".pb",
    .is_binary = true,
    .has_labels = true,
    .shows_differences = true,
    .write_profile = tl_write_pprof,
};
