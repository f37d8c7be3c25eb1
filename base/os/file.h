// Files and folders. Paths are UTF-8. A call that fails sets errno, for tl_fail_errno().
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

enum {
    TL_STANDARD_INPUT,
    TL_STANDARD_OUTPUT,
    TL_STANDARD_ERROR
};

typedef enum {
    TL_FILE_MISSING, // Or it cannot be looked at.
    TL_FILE_REGULAR,
    TL_FILE_FOLDER,
    TL_FILE_SPECIAL // A pipe, a socket or a device.
} tl_file_kind;

typedef struct {
    tl_file_kind kind;
    uint64_t size;
    int64_t modified_ns;
    uint64_t volume, id; // Together they identify the file, whatever its name.
} tl_file_info;

// The characters that end a folder's name in a path. The first is always a slash.
extern const char tl_os_separators[];

// Links are followed.
tl_file_info tl_os_path_info(const char *path);
tl_file_info tl_os_file_info(int descriptor);
// A link is special here.
tl_file_kind tl_os_own_kind(const char *path);
bool tl_os_can_read(const char *path);

static inline bool tl_is_same_file(tl_file_info a, tl_file_info b) {
    return a.kind != TL_FILE_MISSING && a.kind == b.kind && a.volume == b.volume && a.id == b.id;
}

// These return a descriptor that child processes do not inherit, or -1.
int tl_os_open(const char *path);
// For a path that should be a regular file: if it is a pipe or a terminal after all, nothing blocks.
int tl_os_open_without_waiting(const char *path);
int tl_os_open_for_writing(const char *path);
// Each write goes to the end of the file, also beside other writers.
int tl_os_open_for_appending(const char *path);
// For writing and reading. Fails with EEXIST if there is such a file. `mode` is 0666, or 0600 for a private
// file.
int tl_os_create(const char *path, unsigned mode);
// A file without a name, which goes when it is closed. NULL on failure.
FILE *tl_os_temporary_file(void);

// How many bytes were read: 0 at the end, -1 on failure.
int64_t tl_os_read(int descriptor, void *buffer, size_t size);
// Moves a regular file's position back by so many bytes.
bool tl_os_seek_back(int descriptor, uint64_t size);
// Whether a read would return at once, with bytes or with the end. It waits so long for that.
bool tl_os_wait_for_input(int descriptor, int milliseconds);
bool tl_os_write_all(int descriptor, const void *bytes, size_t size);
bool tl_os_close(int descriptor);

// Renames `from` to `to` in one step, whether or not `to` exists.
bool tl_os_replace(const char *from, const char *to);
void tl_os_remove(const char *path);
// `mode` is 0777, or 0700 for a private folder.
bool tl_os_make_folder(const char *path, unsigned mode);
// Only if it is empty.
void tl_os_remove_folder(const char *path);
// The absolute path without links, and with slashes, to be freed with free(). NULL if there is no such file.
char *tl_os_real_path(const char *path);
// The length of the path up to and including its last separator.
size_t tl_os_folder_length(const char *path);
// Not so for "\\server\share": to open that would send the user's credentials to a host that a capture chose.
bool tl_os_is_local_absolute_path(const char *path);

typedef struct tl_os_folder tl_os_folder;

tl_os_folder *tl_os_open_folder(const char *path);
// The next name, valid until the next call. The order is the system's, with "." and "..". NULL at the end.
const char *tl_os_next_entry(tl_os_folder *folder);
// Whether the entry that was returned last is a folder, and not a link to one.
bool tl_os_entry_is_folder(const tl_os_folder *folder);
void tl_os_close_folder(tl_os_folder *folder);
