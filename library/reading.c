#include "library/reading.h"

#include "base/os/time.h"
#include "base/text.h"
#include "base/units.h"
#include "library/entries.h"
#include "library/heaps.h"
#include "library/processes.h"

#include <ctype.h>

static const int64_t LONGEST_STANDSTILL_NS = INT64_C(10) * TL_NS_PER_SECOND;

typedef TL_ARRAY(tl_catalogue_file *) file_array;

// One look at everything that the paths hold.
typedef struct {
    tl_catalogue *catalogue;
    tl_arena *scratch;
    size_t argument;
    file_array known; // From the look before. Those that are met again become NULL.
    tl_intern_table known_keys;
    bool changed;
    tl_input_files arguments; // What the paths themselves are.
    tl_read_ahead ahead;
} survey;

void tl_empty_file(tl_catalogue *catalogue, tl_catalogue_file *file) {
    TL_EACH(tl_catalogue_entry *const, each, &file->entries) {
        tl_catalogue_entry *entry = *each;
        for (size_t i = 0; i < entry->heaps.snapshots.count; i++)
            tl_arena_free(&entry->snapshots[i].summary_arena);
        tl_discard_scan(&entry->heaps);
    }
    TL_EACH(const uint32_t, recording, &file->manifests) catalogue->recordings.items[*recording].notes = NULL;
    tl_arena_free(&file->arena);
    *file = (tl_catalogue_file){.arena = tl_arena_new(catalogue->arena.diag),
                                .source = file->source,
                                .argument = file->argument,
                                .is_pipe = file->is_pipe,
                                .grew_ns = file->grew_ns,
                                .has_given_symbols = file->has_given_symbols,
                                .passed_over = TL_EVERY_NEED};
}

bool tl_index_entries(tl_catalogue *catalogue) {
    catalogue->entries.count = 0;
    TL_EACH(tl_catalogue_file *const, file, &catalogue->files) {
        TL_EACH(tl_catalogue_entry *const, entry, &(*file)->entries) {
            if (!TL_PUSH(&catalogue->arena, &catalogue->entries, *entry)) return false;
        }
    }
    return tl_identify_processes(catalogue);
}

static bool read_file(tl_file_reader reader, tl_input_search *search) {
    tl_catalogue_file *file = reader.file;
    search->arena = &file->arena;
    search->context = &reader;
    search->wants_member = tl_wants_member;
    search->visit = tl_read_entry;
    file->passed_over = 0;
    bool ok = tl_search_file(search, &file->source);
    search->context = NULL;
    file->has_given_symbols = ok;
    if (ok) return true;
    // Whatever needs the file next tries again.
    file->source.info = (tl_file_info){0};
    file->passed_over = TL_EVERY_NEED;
    return false;
}

bool tl_read_file_again(tl_catalogue *catalogue, tl_catalogue_file *file) {
    tl_empty_file(catalogue, file);
    return read_file((tl_file_reader){catalogue, file, true, NULL},
                     &(tl_input_search){.diag = catalogue->arena.diag});
}

static bool differ_only_in_numbers(const char *a, const char *b) {
    for (;; a++, b++) {
        while (isdigit((unsigned char)*a)) a++;
        while (isdigit((unsigned char)*b)) b++;
        if (*a != *b || !*a) return *a == *b;
    }
}

// Snapshots are usually numbered, and the next may come after this one's twin.
static bool is_followed_by_its_like(const tl_input_files *sources, size_t index) {
    for (size_t next = index + 1; next < TL_MIN(index + 3, sources->count); next++)
        if (differ_only_in_numbers(sources->items[index].path, sources->items[next].path)) return true;
    return false;
}

static const char *key_of(tl_arena *arena, size_t argument, const char *path) {
    return tl_format(arena, "%zu:%s", argument, path);
}

// The file from the look before, or a new one. NULL when there is no memory.
static tl_catalogue_file *adopt_file(survey *self, const tl_input_file *source) {
    tl_catalogue *catalogue = self->catalogue;
    const char *key = key_of(self->scratch, self->argument, source->path);
    uint32_t index = key ? tl_intern_find(&self->known_keys, key, strlen(key)) : TL_NONE;
    tl_catalogue_file *file = index == TL_NONE ? NULL : self->known.items[index];
    if (file) {
        self->known.items[index] = NULL;
    } else if ((file = TL_NEW(&catalogue->arena, tl_catalogue_file, 1))) {
        *file = (tl_catalogue_file){.arena = tl_arena_new(catalogue->arena.diag),
                                    .source = {.path = tl_copy_string(&catalogue->arena, source->path),
                                               .is_member = source->is_member},
                                    .argument = self->argument,
                                    .is_pipe = !source->is_member && tl_is_pipe(source->path)};
    }
    return tl_ok(catalogue->arena.diag) && TL_PUSH(&catalogue->arena, &catalogue->files, file) ? file : NULL;
}

static void note_change(survey *self) {
    if (self->changed) return;
    self->changed = true;
    tl_forget_derived(self->catalogue);
    tl_symbol_store_retry_missing(self->catalogue->symbols);
    self->catalogue->entries.count = 0;
}

static void count_captures(tl_input_search *search, const tl_catalogue_file *file) {
    TL_EACH(tl_catalogue_entry *const, entry, &file->entries)
        tl_count_capture(search, (*entry)->role != TL_ROLE_PPROF);
}

static bool is_unchanged(const tl_catalogue_file *file, tl_file_info now) {
    tl_file_info then = file->source.info;
    return tl_is_same_file(then, now) &&
           (file->is_pipe || (then.size == now.size && then.modified_ns == now.modified_ns));
}

// A file that is being written lacks its ending, which is no damage until it has stood still for a while.
static void note_growth(survey *self, tl_catalogue_file *file, tl_file_info now) {
    if (tl_is_same_file(file->source.info, now) && now.size > file->source.info.size) {
        file->grew_ns = tl_os_monotonic_ns();
    } else if (file->grew_ns && tl_os_monotonic_ns() - file->grew_ns > LONGEST_STANDSTILL_NS) {
        file->grew_ns = 0;
        note_change(self);
    }
}

// A refresh reads few of the files, so only the first look reads ahead.
static bool read_ahead(survey *self, const tl_input_files *sources, size_t index) {
    if (self->known.count) return true;
    if (sources->items[index].is_member)
        return tl_read_ahead_from(&self->ahead, sources->items + index, sources->count - index);
    const tl_string_array *paths = &self->catalogue->options.paths;
    for (size_t i = self->arguments.count; i < paths->count; i++)
        if (!TL_PUSH(self->scratch, &self->arguments,
                     (tl_input_file){.path = paths->items[i], .info = tl_os_path_info(paths->items[i])}))
            return false;
    return tl_read_ahead_from(&self->ahead, self->arguments.items + self->argument,
                              paths->count - self->argument);
}

static bool survey_file(void *context, tl_input_search *search, const tl_input_files *sources, size_t index) {
    survey *self = context;
    const tl_input_file *source = &sources->items[index];
    tl_catalogue_file *file = adopt_file(self, source);
    if (!file) return false;
    note_growth(self, file, source->info);
    if (is_unchanged(file, source->info)) {
        count_captures(search, file);
        return true;
    }
    note_change(self);
    tl_empty_file(self->catalogue, file);
    file->source.info = source->info;
    file->has_given_symbols = false;
    if (!tl_identify_by_neighbour(self->catalogue, source) ||
        !tl_symbol_store_add_capture(self->catalogue->symbols, source->path))
        return false;
    tl_file_reader reader = {self->catalogue, file, !is_followed_by_its_like(sources, index), &self->ahead};
    return read_ahead(self, sources, index) && read_file(reader, search);
}

static bool set_known_aside(survey *self) {
    tl_catalogue *catalogue = self->catalogue;
    TL_EACH(tl_catalogue_file *const, file, &catalogue->files) {
        const char *key = key_of(self->scratch, (*file)->argument, (*file)->source.path);
        if (!key || tl_intern_string(self->scratch, &self->known_keys, key) == TL_NONE ||
            !TL_PUSH(self->scratch, &self->known, *file))
            return false;
    }
    catalogue->files.count = 0;
    return true;
}

static void drop_vanished(survey *self) {
    TL_EACH(tl_catalogue_file *const, file, &self->known) {
        if (!*file) continue;
        note_change(self);
        tl_empty_file(self->catalogue, *file);
    }
}

static bool survey_paths(survey *self) {
    tl_catalogue *catalogue = self->catalogue;
    if (!set_known_aside(self)) return false;
    bool ok = true;
    for (; ok && self->argument < catalogue->options.paths.count; self->argument++)
        ok = tl_search_path(catalogue->arena.diag, catalogue->options.paths.items[self->argument],
                            survey_file, self);
    drop_vanished(self);
    // Summaries may have been made on the way, without the captures that came after them.
    if (self->changed) tl_forget_derived(catalogue);
    return tl_index_entries(catalogue) && ok;
}

bool tl_read_paths(tl_catalogue *catalogue, bool *changed) {
    tl_arena scratch = tl_arena_new(catalogue->arena.diag);
    survey self = {
        .catalogue = catalogue, .scratch = &scratch, .ahead = {&scratch, .options = &catalogue->options}};
    bool wants_summaries =
        (catalogue->options.needs & (TL_NEED_ALL_GRAPHS | TL_NEED_HEAP_OR_SAMPLES)) == TL_NEED_ALL_GRAPHS;
    catalogue->graphs.retire = wants_summaries ? tl_retire_graph : NULL;
    catalogue->graphs.context = catalogue;
    bool ok = survey_paths(&self);
    tl_end_read_ahead(&self.ahead);
    catalogue->graphs.retire = NULL;
    catalogue->is_partial = !ok;
    if (changed) *changed = self.changed;
    tl_arena_free(&scratch);
    return ok;
}
