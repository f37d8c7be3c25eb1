#include "readers/symbols/places.h"

#include "base/os/file.h"
#include "base/os/strings.h"
#include "base/text.h"
#include "readers/input/segments.h"

#include <stdio.h>

enum {
    LONGEST_PATH = 4096,
    LARGEST_FILE = INT32_MAX,
    LARGEST_COPIED_FILE = 256 << 10, // Of a larger one, most is never looked at.
    MOST_MEMBER_BYTES = 1 << 30,
    MOST_LISTED_ENTRIES = 500000
};

bool tl_places_add_capture(tl_places *places, const char *path) {
    if (strcmp(path, "-") == 0) return true;
    bool is_folder = tl_os_path_info(path).kind == TL_FILE_FOLDER && !tl_is_segment_folder(path);
    size_t length = is_folder ? strlen(path) : tl_os_folder_length(path);
    if (!length) return tl_add_string_once(places->arena, &places->capture_folders, ".", 1);
    while (length && strchr(tl_os_separators, path[length - 1])) length--;
    return tl_add_string_once(places->arena, &places->capture_folders, path, length);
}

bool tl_places_have_changed(tl_places *places) {
    static const char *const names[] = {"symbols", "sources"};
    uint64_t before = places->folders_stamp;
    places->folders_stamp = 0;
    TL_EACH(const char *const, folder, &places->capture_folders) {
        for (size_t i = 0; i < TL_COUNT_OF(names); i++) {
            char path[LONGEST_PATH];
            snprintf(path, sizeof path, "%s/%s", *folder, names[i]);
            places->folders_stamp += (uint64_t)tl_os_path_info(path).modified_ns;
        }
    }
    return places->folders_stamp != before;
}

static bool is_program_file(const char *path) {
    static const char *const endings[] = {".pdb", ".dll", ".exe", ".names", ".types",
                                          ".cs",  ".fs",  ".fsx", ".vb"};
    for (size_t i = 0; i < TL_COUNT_OF(endings); i++)
        if (tl_ends_with_any_case(path, endings[i])) return true;
    return tl_starts_with(path, "sources/") || strstr(path, "/sources/");
}

bool tl_places_add_member(tl_places *places, const tl_input *input) {
    if (input->kind != TL_INPUT_OTHER || !input->in_archive || !is_program_file(input->member)) return true;
    tl_arena *arena = places->arena;
    tl_byte_array content = {0};
    for (size_t available; (available = tl_stream_fill(input->stream, 1));) {
        if (places->member_bytes + content.count + available > MOST_MEMBER_BYTES) {
            places->member_bytes = MOST_MEMBER_BYTES;
            TL_RELEASE(arena, &content);
            TL_WARN(arena->diag, archived_symbols_skipped, MOST_MEMBER_BYTES);
            return true;
        }
        if (!TL_RESERVE(arena, &content, available)) return false;
        content.count += (size_t)tl_stream_read(input->stream, content.items + content.count, available);
    }
    if (!content.count) return tl_ok(arena->diag);
    places->member_bytes += content.count;
    places->members_sorted = false;
    tl_candidate member = {.path = tl_copy_string(arena, input->member),
                           .in_archive = true,
                           .bytes = {content.items, content.count}};
    return member.path && TL_PUSH(arena, &places->members, member);
}

static int compare_by_name(const void *a, const void *b) {
    const tl_candidate *first = a, *second = b;
    int order = tl_compare_any_case(tl_base_name(first->path), tl_base_name(second->path));
    return order ? order : strcmp(first->path, second->path);
}

static bool add_named(tl_arena *arena, const tl_candidate_array *sorted, const char *name,
                      tl_candidate_array *candidates) {
    size_t low = 0, high = sorted->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (tl_compare_any_case(tl_base_name(sorted->items[middle].path), name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < sorted->count && tl_compare_any_case(tl_base_name(sorted->items[low].path), name) == 0;
         low++)
        if (!TL_PUSH(arena, candidates, sorted->items[low])) return false;
    return true;
}

bool tl_candidates_in_archives(tl_places *places, const char *name, tl_candidate_array *candidates) {
    if (!places->members_sorted) TL_SORT(&places->members, compare_by_name);
    places->members_sorted = true;
    return add_named(places->arena, &places->members, name, candidates);
}

// Links to folders are not followed, so there is no cycle.
static bool list_folder(tl_places *places, tl_file_tree *tree, const char *folder, tl_string_array *folders) {
    tl_os_folder *directory = tl_os_open_folder(folder);
    if (!directory) return tl_candidate_at(places, folder, true, &tree->files);
    bool ok = true;
    for (const char *name; ok && (name = tl_os_next_entry(directory));) {
        if (name[0] == '.' || strcmp(name, "node_modules") == 0) continue;
        const char *path = tl_format(places->arena, "%s/%s", folder, name);
        ok = path && (tl_os_entry_is_folder(directory) ? TL_PUSH(places->arena, folders, path)
                                                       : tl_candidate_at(places, path, true, &tree->files));
    }
    tl_os_close_folder(directory);
    return ok;
}

static bool list_tree(tl_places *places, tl_file_tree *tree) {
    tl_string_array folders = {0};
    TL_EACH(const char *const, root, &tree->roots) {
        if (!TL_PUSH(places->arena, &folders, *root)) return false;
    }
    for (size_t i = 0; i < folders.count; i++) {
        if (tree->files.count + folders.count > MOST_LISTED_ENTRIES) {
            TL_WARN(places->arena->diag, symbol_search_stopped, MOST_LISTED_ENTRIES);
            break;
        }
        if (!list_folder(places, tree, folders.items[i], &folders)) return false;
    }
    TL_SORT(&tree->files, compare_by_name);
    return tree->listed = true;
}

bool tl_candidates_in_tree(tl_places *places, tl_file_tree *tree, const char *name,
                           tl_candidate_array *candidates) {
    return (tree->listed || list_tree(places, tree)) &&
           add_named(places->arena, &tree->files, name, candidates);
}

bool tl_candidate_at(tl_places *places, const char *path, bool named_by_user,
                     tl_candidate_array *candidates) {
    return path &&
           TL_PUSH(places->arena, candidates, (tl_candidate){.path = path, .named_by_user = named_by_user});
}

bool tl_candidates_in_recordings(tl_places *places, const char *name, tl_candidate_array *candidates) {
    TL_EACH(const char *const, folder, &places->capture_folders) {
        if (!tl_candidate_at(places, tl_format(places->arena, "%s/symbols/%s", *folder, name), false,
                             candidates))
            return false;
    }
    return tl_candidates_in_archives(places, name, candidates) &&
           tl_candidates_in_tree(places, &places->symbols, name, candidates);
}

bool tl_candidate_as_recorded(tl_places *places, const char *neighbour, const char *name,
                              tl_candidate_array *candidates) {
    if (!tl_os_is_local_absolute_path(neighbour)) return true;
    int length = (int)(tl_base_name(neighbour) - neighbour);
    return tl_candidate_at(places,
                           tl_format(places->arena, "%s%.*s%s", places->root, length, neighbour, name), false,
                           candidates);
}

static tl_bytes read_open_file(tl_places *places, int descriptor, size_t size) {
    const uint8_t *mapped = size > LARGEST_COPIED_FILE ? tl_map_file(places->arena, descriptor, size) : NULL;
    if (mapped) return (tl_bytes){mapped, size};
    uint8_t *buffer = tl_block_resize(places->arena, NULL, size, 1);
    size_t done = 0;
    for (int64_t count;
         buffer && done < size && (count = tl_os_read(descriptor, buffer + done, size - done)) > 0;)
        done += (size_t)count;
    return (tl_bytes){buffer, done};
}

static bool can_be_read(tl_diag *diag, const char *path, tl_file_info info) {
    if (info.kind != TL_FILE_REGULAR) return false;
    if (info.size > LARGEST_FILE) TL_WARN(diag, file_too_large, path, LARGEST_FILE);
    return info.size > 0 && info.size <= LARGEST_FILE;
}

static tl_bytes read_file(tl_places *places, const char *path) {
    tl_diag *diag = places->arena->diag;
    // Look before opening, because merely opening a device or a FIFO has effects.
    if (!can_be_read(diag, path, tl_os_path_info(path))) return (tl_bytes){0};
    int descriptor = tl_os_open_without_waiting(path);
    if (descriptor < 0) return (tl_bytes){0};
    tl_file_info info = tl_os_file_info(descriptor);
    tl_bytes bytes =
        can_be_read(diag, path, info) ? read_open_file(places, descriptor, (size_t)info.size) : (tl_bytes){0};
    tl_os_close(descriptor);
    return bytes;
}

bool tl_open_candidate(tl_places *places, tl_candidate *candidate) {
    if (candidate->in_archive) return true;
    if (!TL_RESERVE(places->arena, &places->opened, 1)) return false;
    uint32_t index = tl_intern_string(places->arena, &places->opened_paths, candidate->path);
    if (index == TL_NONE) return false;
    if (index == places->opened.count) places->opened.items[places->opened.count++] = (tl_bytes){0};
    // A file that was missing may have come since.
    if (!places->opened.items[index].size) places->opened.items[index] = read_file(places, candidate->path);
    candidate->bytes = places->opened.items[index];
    return candidate->bytes.size > 0;
}

const char *tl_confined_path(tl_arena *arena, const char *path) {
    char *confined = TL_NEW(arena, char, strlen(path) + 1);
    size_t length = 0;
    for (size_t part; confined && *path; path += part + (path[part] != '\0')) {
        part = strcspn(path, "/\\");
        if (strspn(path, ".") == part || path[part - 1] == ':') continue;
        if (length) confined[length++] = '/';
        memcpy(confined + length, path, part);
        length += part;
    }
    return confined;
}
