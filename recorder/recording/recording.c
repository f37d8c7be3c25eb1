#include "recorder/recording/manifest.h"

#include "base/os/file.h"
#include "base/output.h"
#include "dotnet/ownership.h"
#include "model/process_samples.h"
#include "readers/input/manifest.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define SNAPSHOT_PREFIX "heap-"

enum {
    MOST_MODULES = 10000 // A host of scripts makes new ones for ever.
};

typedef struct {
    size_t entries; // Hidden ones not counted.
    bool has_manifest, has_process_samples;
    int64_t bytes;
    unsigned long last_snapshot;
} folder_survey;

static int64_t size_of(tl_arena *scratch, const char *folder, const char *name) {
    const char *path = tl_format(scratch, "%s/%s", folder, name);
    tl_file_info info = path ? tl_os_path_info(path) : (tl_file_info){0};
    return info.kind == TL_FILE_REGULAR ? (int64_t)info.size : 0;
}

static folder_survey survey(const char *folder) {
    folder_survey found = {0};
    tl_diag ignored = {0};
    tl_arena scratch = tl_arena_new(&ignored);
    tl_os_folder *listing = tl_os_open_folder(folder);
    for (const char *name; listing && (name = tl_os_next_entry(listing));) {
        if (name[0] == '.') continue;
        found.entries++;
        found.has_manifest |= strcmp(name, TL_MANIFEST_NAME) == 0;
        found.has_process_samples |= strcmp(name, TL_PROCESS_SAMPLES_FILE) == 0;
        found.bytes += size_of(&scratch, folder, name);
        if (!tl_starts_with(name, SNAPSHOT_PREFIX)) continue;
        unsigned long number = strtoul(name + strlen(SNAPSHOT_PREFIX), NULL, 10);
        found.last_snapshot = TL_MAX(found.last_snapshot, number);
    }
    if (listing) tl_os_close_folder(listing);
    tl_arena_free(&scratch);
    return found;
}

bool tl_make_parents(tl_arena *arena, const char *path, unsigned mode) {
    char *copy = tl_copy_string(arena, path);
    for (char *end = copy;
         end && *end && (end = strpbrk(end + 1, tl_os_separators)) && end[strspn(end, tl_os_separators)];) {
        *end = '\0';
        tl_os_make_folder(copy, mode);
        *end = '/';
    }
    return copy;
}

bool tl_open_recording(tl_arena *arena, const tl_recording_options *options, bool may_exist,
                       tl_recording *recording) {
    *recording = (tl_recording){.options = *options, .arena = arena, .root = -1};
    const char *folder = options->folder;
    if (!tl_make_parents(arena, folder, 0777)) return false;
    recording->made_folder = tl_os_make_folder(folder, 0700);
    if (!recording->made_folder && errno != EEXIST)
        return tl_fail_errno(arena->diag, "make the folder", folder);
    tl_os_folder *listing = tl_os_open_folder(folder);
    if (!listing && errno == ENOTDIR) return TL_FAIL(arena->diag, output_is_a_file, folder);
    if (!listing) return tl_fail_errno(arena->diag, "open", folder);
    tl_os_close_folder(listing);
    folder_survey found = survey(folder);
    if (!found.entries || (found.has_manifest && may_exist)) return true;
    return found.has_manifest ? TL_FAIL(arena->diag, output_is_a_recording, folder)
                              : TL_FAIL(arena->diag, output_not_empty, folder);
}

bool tl_begin_recording(tl_recording *recording, const tl_target *target) {
    recording->root = tl_open_process_root(&target->process);
    recording->executable = tl_read_proc_executable(recording->arena, target->process.pid);
    return tl_write_first_manifest(recording, target);
}

void tl_close_recording(tl_recording *recording) {
    folder_survey found = recording->made_manifest ? survey(recording->options.folder) : (folder_survey){0};
    if (found.entries == 1U + found.has_process_samples) {
        tl_remove_from_recording(recording, TL_MANIFEST_NAME);
        tl_remove_from_recording(recording, TL_PROCESS_SAMPLES_FILE);
    }
    if (recording->made_folder) tl_os_remove_folder(recording->options.folder);
    if (recording->root >= 0) tl_os_close(recording->root);
}

const char *tl_recording_path(tl_arena *arena, const tl_recording *recording, const char *file) {
    const char *folder = recording->options.folder;
    return file ? tl_format(arena, "%s%s%s", folder, tl_os_folder_length(folder) == strlen(folder) ? "" : "/",
                            file)
                : NULL;
}

void tl_remove_from_recording(const tl_recording *recording, const char *name) {
    tl_diag ignored = {0};
    tl_arena scratch = tl_arena_new(&ignored);
    const char *path = tl_recording_path(&scratch, recording, name);
    if (path) tl_os_own_kind(path) == TL_FILE_FOLDER ? tl_os_remove_folder(path) : tl_os_remove(path);
    tl_arena_free(&scratch);
}

const char *tl_next_snapshot_file(tl_arena *arena, const tl_recording *recording) {
    return tl_format(arena, SNAPSHOT_PREFIX "%03lu.nettrace.zst",
                     survey(recording->options.folder).last_snapshot + 1);
}

int64_t tl_recording_size(const tl_recording *recording) {
    return survey(recording->options.folder).bytes + recording->copied_bytes;
}

bool tl_note_module(tl_recording *recording, tl_module module) {
    if (tl_is_framework_module(&module) || recording->modules.count >= MOST_MODULES) return true;
    TL_EACH(const tl_module, known, &recording->modules) {
        if (strcmp(known->path, module.path) == 0 &&
            memcmp(known->pdb_guid, module.pdb_guid, sizeof module.pdb_guid) == 0)
            return true;
    }
    tl_arena *arena = recording->arena;
    return (module.path = tl_copy_string(arena, module.path)) &&
           (module.name = tl_copy_string(arena, module.name)) &&
           (module.pdb_path = tl_copy_string(arena, module.pdb_path)) &&
           TL_PUSH(arena, &recording->modules, module);
}

bool tl_add_to_recording(tl_arena *arena, tl_recording *recording, const tl_program_file *file) {
    if (recording->options.no_sources && tl_starts_with(file->path, "sources/")) return true;
    const char *path = tl_recording_path(arena, recording, file->path);
    if (!path || tl_os_path_info(path).kind != TL_FILE_MISSING) return path;
    tl_output *out = tl_make_parents(arena, path, 0700) ? tl_output_to_file(arena, path, 0600) : NULL;
    if (!out) return false;
    tl_write(out, file->bytes.data, file->bytes.size);
    recording->copied_bytes += (int64_t)file->bytes.size;
    return tl_output_close(out);
}

tl_symbol_store *tl_open_target_files(tl_arena *arena, const tl_recording *recording,
                                      const tl_module_array *modules) {
    tl_symbol_store *store = tl_symbol_store_new(arena);
    const char *root = tl_path_of_root(arena, recording->root);
    if (!store || !root) return NULL;
    tl_symbol_store_set_root(store, root);
    TL_EACH(const char *const, folder, &recording->options.symbol_folders) {
        if (!tl_symbol_store_add_symbols(store, *folder)) return NULL;
    }
    TL_EACH(const char *const, folder, &recording->options.source_folders) {
        if (!tl_symbol_store_add_sources(store, *folder)) return NULL;
    }
    return tl_symbol_store_add_modules(store, modules, recording->executable) ? store : NULL;
}

// The way to the target's root means nothing to the user, who knows the paths that the program sees.
static const char *without_root(char *message, const char *root) {
    for (char *at = message; *root && (at = strstr(at, root));)
        memmove(at, at + strlen(root), strlen(at) - strlen(root) + 1);
    return message;
}

static void pass_warning_on(tl_diag *diag, const tl_warning *warning, const char *root) {
    tl_message message = tl_warning_data(warning);
    char texts[TL_MOST_ARGUMENTS][TL_MESSAGE_SIZE];
    for (size_t i = 0; i < message.count; i++) {
        if (message.arguments[i].type != TL_ARGUMENT_TEXT) continue;
        snprintf(texts[i], sizeof texts[i], "%s", message.arguments[i].text);
        message.arguments[i].text = without_root(texts[i], root);
    }
    tl_add_warning(diag, &message);
}

bool tl_copy_program_files(tl_recording *recording) {
    if (recording->modules_copied == recording->modules.count) return true;
    recording->modules_copied = recording->modules.count;
    tl_diag *diag = recording->arena->diag, copying = {0};
    tl_arena scratch = tl_arena_new(&copying);
    tl_program_file_array files = {0};
    const char *root = tl_path_of_root(&scratch, recording->root);
    if (!root) return tl_out_of_memory(diag);
    tl_symbol_store *store = tl_open_target_files(&scratch, recording, &recording->modules);
    bool ok = store && tl_collect_program_files(&scratch, store, &files);
    for (size_t i = 0; ok && i < files.count; i++) {
        tl_arena buffers = tl_arena_new(scratch.diag);
        ok = tl_add_to_recording(&buffers, recording, &files.items[i]);
        tl_arena_free(&buffers);
    }
    for (size_t i = 0; i < copying.warning_count; i++) pass_warning_on(diag, &copying.warnings[i], root);
    if (!tl_ok(&copying)) ok = tl_fail(diag, copying.error, "%s", without_root(copying.message, root));
    tl_arena_free(&scratch);
    tl_diag_free(&copying);
    return ok;
}
