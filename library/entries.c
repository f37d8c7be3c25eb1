#include "library/entries.h"

#include "library/ending.h"
#include "library/plan.h"
#include "library/pprof.h"
#include "readers/input/process_samples.h"
#include "readers/trace/trace_reader.h"

static const char *base_name_of(const char *name, const char *member) {
    const char *path = member ? member : name;
    return path + tl_os_folder_length(path);
}

// A member's name may hold any character, so its folder is found by length and never by searching the name.
static size_t place_length(const char *name, const char *member) {
    size_t length = strlen(name);
    return length - TL_MIN(strlen(base_name_of(name, member)), length);
}

uint32_t tl_recording_of(tl_catalogue *catalogue, const char *name, const char *member) {
    uint32_t index =
        tl_intern(&catalogue->arena, &catalogue->recording_places, name, place_length(name, member));
    if (index != catalogue->recordings.count) return index;
    return TL_PUSH(&catalogue->arena, &catalogue->recordings, (tl_recording_folder){0}) ? index : TL_NONE;
}

static tl_catalogue_entry *new_entry(const tl_file_reader *reader, const char *name, const char *member) {
    tl_catalogue_file *file = reader->file;
    tl_catalogue_entry *entry = TL_NEW(&file->arena, tl_catalogue_entry, 1);
    if (!entry) return NULL;
    *entry = (tl_catalogue_entry){
        .file = file,
        .name = tl_copy_string(&file->arena, name),
        .base_name = tl_copy_string(&file->arena, base_name_of(name, member)),
        .recording = tl_recording_of(reader->catalogue, name, member),
        .heaps = {.arena = &file->arena, .graphs = &reader->catalogue->graphs, .is_pipe = file->is_pipe}};
    return tl_ok(file->arena.diag) ? entry : NULL;
}

static tl_capture_clues clues_about(const tl_file_reader *reader, uint32_t recording, const char *base_name) {
    const tl_recording_folder *folder = &reader->catalogue->recordings.items[recording];
    return (tl_capture_clues){.notes = folder->is_named_in_part ? NULL : folder->notes,
                              .base_name = base_name,
                              .is_pipe = reader->file->is_pipe,
                              .is_likely_last = reader->is_likely_last};
}

// A snapshot that the manifest lists becomes an entry without being opened, unless something in it is needed.
bool tl_wants_member(void *context, const char *name, const char *member) {
    const tl_file_reader *reader = context;
    uint32_t recording = tl_recording_of(reader->catalogue, name, member);
    if (recording == TL_NONE) return false;
    tl_capture_clues clues = clues_about(reader, recording, base_name_of(name, member));
    bool is_twin = false;
    const tl_listed_capture *listed = tl_listing_of(clues.notes, clues.base_name, &is_twin);
    if (!listed || listed->kind != TL_LISTED_HEAP) return true;
    tl_reading_plan plan = tl_plan_reading(&reader->catalogue->options, &clues);
    if (plan.trace || plan.names) return true;
    tl_catalogue_entry *entry = new_entry(reader, name, member);
    if (!entry) return false;
    entry->role = is_twin ? TL_ROLE_GCDUMP : TL_ROLE_WALK;
    reader->file->passed_over |= plan.passed_over;
    (void)TL_PUSH(&reader->file->arena, &reader->file->entries, entry);
    return false;
}

static bool read_events(const tl_file_reader *reader, tl_catalogue_entry *entry, tl_stream *stream,
                        const tl_reading_plan *plan) {
    tl_arena *arena = &reader->file->arena;
    tl_catalogue *catalogue = reader->catalogue;
    tl_nettrace_readers readers = {.process_id = plan->trace ? catalogue->options.process_id : 0};
    if (plan->names && !tl_prepare_walk_scan(&entry->heaps, entry->name, &catalogue->type_names, &readers))
        return false;
    if (!plan->walks) readers.consumers[1] = (tl_event_consumer){0};
    readers.may_use_threads = !plan->walks; // Building a graph reports progress.
    if (plan->trace && tl_may_have_thrown_last(tl_notes_of(catalogue, entry))) {
        if (!(entry->throws = TL_NEW(arena, tl_throw_log, 1))) return false;
        entry->throws->arena = arena;
        readers.consumers[2] = tl_throw_consumer(entry->throws);
    }
    if (plan->trace) {
        if (reader->ahead && !plan->names && !entry->throws && !entry->is_in_archive)
            entry->trace = tl_take_early_trace(reader->ahead, arena, entry->name, plan->details);
        if (!entry->trace) entry->trace = tl_read_trace(arena, stream, plan->details, &readers);
        entry->capture = entry->trace ? &entry->trace->capture : NULL;
        reader->file->details |= plan->details;
        return entry->trace != NULL;
    }
    tl_capture *capture = TL_NEW(arena, tl_capture, 1);
    entry->capture = capture;
    return capture && tl_read_nettrace(arena, stream, &readers, capture);
}

static bool read_nettrace(const tl_file_reader *reader, tl_catalogue_entry *entry, tl_stream *stream,
                          tl_reading_plan *plan) {
    if (!plan->trace && !plan->names) return true;
    if (!read_events(reader, entry, stream, plan)) return false;
    if (!entry->heaps.snapshots.count && !(entry->trace && entry->trace->has_heap_walk)) return true;
    entry->role = TL_ROLE_WALK;
    // The allocations that a snapshot's session sees are the tracer's.
    plan->passed_over &= ~(unsigned)TL_NEED_ALLOCATION_SAMPLES;
    if (plan->names && !plan->walks) plan->passed_over |= TL_NEED_WALKS_AMONG_SAMPLES;
    return true;
}

static bool read_capture(const tl_file_reader *reader, tl_catalogue_entry *entry, const tl_input *input,
                         tl_reading_plan *plan) {
    entry->heaps.builds_graphs = plan->graphs;
    if (input->kind == TL_INPUT_NETTRACE) return read_nettrace(reader, entry, input->stream, plan);
    if (input->kind == TL_INPUT_GCDUMP) {
        entry->role = TL_ROLE_GCDUMP;
        return !plan->names || tl_scan_gcdump(&entry->heaps, input);
    }
    entry->role = TL_ROLE_PPROF;
    return !plan->trace || (entry->pprof = tl_read_pprof_input(&reader->file->arena, input));
}

static bool list_snapshots(tl_arena *arena, tl_catalogue_entry *entry) {
    size_t count = entry->heaps.snapshots.count;
    if (!(entry->snapshots = TL_NEW(arena, tl_listed_snapshot, count))) return false;
    for (size_t i = 0; i < count; i++) {
        entry->snapshots[i] = (tl_listed_snapshot){.found = entry->heaps.snapshots.items[i], .entry = entry};
        entry->snapshots[i].found->graph.owner = &entry->snapshots[i];
    }
    return true;
}

static bool keep_notes(const tl_file_reader *reader, const tl_input *input) {
    uint32_t recording = tl_recording_of(reader->catalogue, input->stream->name, input->member);
    if (recording == TL_NONE) return false;
    tl_recording_folder *folder = &reader->catalogue->recordings.items[recording];
    folder->notes = input->notes;
    folder->is_named_in_part = false;
    return TL_PUSH(&reader->file->arena, &reader->file->manifests, recording);
}

static bool keep_process_samples(const tl_file_reader *reader, const tl_input *input) {
    tl_catalogue *catalogue = reader->catalogue;
    uint32_t recording = tl_recording_of(catalogue, input->stream->name, input->member);
    if (recording == TL_NONE) return false;
    tl_process_samples *samples = &catalogue->recordings.items[recording].process_samples;
    samples->count = 0;
    return tl_read_process_samples(&catalogue->arena, input->stream, samples);
}

// One unreadable file does not make the rest of a recording useless.
static bool pass_over_damage(tl_catalogue_file *file, const tl_input *input) {
    tl_diag *diag = file->arena.diag;
    if (!input->member || input->kind != TL_INPUT_NETTRACE) return false;
    if (!tl_skip_unreadable_file(diag)) return false;
    if (!file->damage) file->damage = tl_copy_string(&file->arena, tl_last_warning(diag)->message);
    return tl_ok(diag);
}

// A snapshot is listed once it is whole, so one that is no capture has been damaged since.
static bool is_lost_snapshot(const tl_catalogue *catalogue, const tl_input *input) {
    if (input->kind != TL_INPUT_OTHER || !input->member) return false;
    if (input->stream->problem[0]) return false; // That is reported anyway.
    const char *name = input->stream->name, *base_name = base_name_of(name, input->member);
    uint32_t recording =
        tl_intern_find(&catalogue->recording_places, name, place_length(name, input->member));
    const tl_recording_notes *notes =
        recording < catalogue->recordings.count ? catalogue->recordings.items[recording].notes : NULL;
    const tl_listed_capture *listed = notes ? tl_find_listed_capture(notes, base_name) : NULL;
    return listed && listed->kind == TL_LISTED_HEAP;
}

bool tl_read_entry(void *context, const tl_input *input) {
    const tl_file_reader *reader = context;
    tl_catalogue_file *file = reader->file;
    if (input->notes) return keep_notes(reader, input);
    if (input->kind == TL_INPUT_OTHER && input->member &&
        strcmp(base_name_of(input->stream->name, input->member), TL_PROCESS_SAMPLES_FILE) == 0)
        return keep_process_samples(reader, input);
    if (is_lost_snapshot(reader->catalogue, input))
        return TL_DAMAGE(file->arena.diag, snapshot_lost, input->stream->name);
    if (input->kind == TL_INPUT_OTHER)
        return file->has_given_symbols || tl_symbol_store_add_member(reader->catalogue->symbols, input);
    tl_catalogue_entry *entry = new_entry(reader, input->stream->name, input->member);
    if (!entry) return false;
    tl_capture_clues clues = clues_about(reader, entry->recording, entry->base_name);
    clues.input = input;
    entry->is_in_archive = input->in_archive;
    tl_reading_plan plan = tl_plan_reading(&reader->catalogue->options, &clues);
    bool ok = read_capture(reader, entry, input, &plan) && list_snapshots(&file->arena, entry) &&
              TL_PUSH(&file->arena, &file->entries, entry);
    if (ok) file->passed_over |= plan.passed_over;
    if (ok) return true;
    tl_discard_scan(&entry->heaps);
    return pass_over_damage(file, input);
}
