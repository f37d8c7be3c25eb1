#include "base/os/file.h"
#include "base/os/windows/win32.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct tl_os_folder {
    HANDLE search; // Invalid for the root of an empty drive, which lacks even ".".
    WIN32_FIND_DATAW entry;
    bool has_begun;
    char name[3 * MAX_PATH];
};

bool tl_is_link(DWORD attributes, DWORD tag) {
    return (attributes & FILE_ATTRIBUTE_REPARSE_POINT) && IsReparseTagNameSurrogate(tag);
}

bool tl_os_make_folder(const char *path, unsigned mode) {
    (void)mode;
    wchar_t *wide = tl_wide_path(path);
    bool ok = wide && tl_check_call(CreateDirectoryW(wide, NULL));
    free(wide);
    return ok;
}

void tl_os_remove_folder(const char *path) {
    wchar_t *wide = tl_wide_path(path);
    if (wide) RemoveDirectoryW(wide);
    free(wide);
}

static bool start_search(const char *path, tl_os_folder *folder) {
    char *pattern = malloc(strlen(path) + sizeof "/*");
    if (pattern) strcat(strcpy(pattern, path), tl_os_folder_length(path) == strlen(path) ? "*" : "/*");
    wchar_t *wide = pattern ? tl_wide_path(pattern) : NULL;
    if (wide)
        folder->search =
            FindFirstFileExW(wide, FindExInfoBasic, &folder->entry, FindExSearchNameMatch, NULL, 0);
    bool ok = wide && (tl_check_call(folder->search != INVALID_HANDLE_VALUE) || errno == ENOENT);
    free(wide);
    free(pattern);
    return ok;
}

tl_os_folder *tl_os_open_folder(const char *path) {
    tl_file_kind kind = tl_os_path_info(path).kind;
    if (kind != TL_FILE_FOLDER && kind != TL_FILE_MISSING) errno = ENOTDIR;
    tl_os_folder *folder = kind == TL_FILE_FOLDER ? calloc(1, sizeof *folder) : NULL;
    if (folder && start_search(path, folder)) return folder;
    free(folder);
    return NULL;
}

const char *tl_os_next_entry(tl_os_folder *folder) {
    if (folder->search == INVALID_HANDLE_VALUE) return NULL;
    if (folder->has_begun && !FindNextFileW(folder->search, &folder->entry)) return NULL;
    folder->has_begun = true;
    WideCharToMultiByte(CP_UTF8, 0, folder->entry.cFileName, -1, folder->name, sizeof folder->name, NULL,
                        NULL);
    return folder->name;
}

bool tl_os_entry_is_folder(const tl_os_folder *folder) {
    DWORD attributes = folder->entry.dwFileAttributes;
    return (attributes & FILE_ATTRIBUTE_DIRECTORY) && !tl_is_link(attributes, folder->entry.dwReserved0);
}

void tl_os_close_folder(tl_os_folder *folder) {
    if (folder->search != INVALID_HANDLE_VALUE) FindClose(folder->search);
    free(folder);
}
