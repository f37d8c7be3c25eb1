#include "base/os/file.h"

#include "base/os/strings.h"
#include "base/os/time.h"
#include "base/os/windows/win32.h"
#include "base/units.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#define PIPES "\\\\.\\pipe\\"

enum {
    LARGEST_TRANSFER = 16 << 20,
    PEEK_EVERY_MS = 5,
    // Virus scanners and indexers hold a new file for a moment.
    REPLACE_ATTEMPTS = 40,
    REPLACE_PAUSE_MS = 50,
    // FileRenameInfoEx, with "replace if exists" and "POSIX semantics". Older headers lack them.
    RENAME_INFO_EX = 22,
    REPLACE_EVEN_IF_OPEN = 3
};

const char tl_os_separators[] = "/\\";

// Others may go on writing, renaming and deleting the file, as on every other system.
static int open_path(const char *path, DWORD access, DWORD creation, DWORD flags) {
    wchar_t *wide = tl_wide_path(path);
    if (!wide) return -1;
    DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    int descriptor = tl_descriptor_of(CreateFileW(wide, access, sharing, NULL, creation, flags, NULL));
    free(wide);
    return descriptor;
}

tl_file_info tl_os_file_info(int descriptor) {
    HANDLE handle = tl_handle_of(descriptor);
    DWORD type = GetFileType(handle);
    BY_HANDLE_FILE_INFORMATION facts;
    if (type == FILE_TYPE_CHAR || type == FILE_TYPE_PIPE) return (tl_file_info){.kind = TL_FILE_SPECIAL};
    if (!tl_check_call(GetFileInformationByHandle(handle, &facts))) return (tl_file_info){0};
    bool is_folder = facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY;
    return (tl_file_info){.kind = is_folder ? TL_FILE_FOLDER : TL_FILE_REGULAR,
                          .size = (uint64_t)facts.nFileSizeHigh << 32 | facts.nFileSizeLow,
                          .modified_ns = tl_unix_ns_of(facts.ftLastWriteTime),
                          .volume = facts.dwVolumeSerialNumber,
                          .id = (uint64_t)facts.nFileIndexHigh << 32 | facts.nFileIndexLow};
}

// To open a named pipe is to connect to it.
tl_file_info tl_os_path_info(const char *path) {
    if (tl_compare_start_any_case(path, PIPES, strlen(PIPES)) == 0)
        return (tl_file_info){.kind = TL_FILE_SPECIAL};
    int descriptor = open_path(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    if (descriptor < 0) return (tl_file_info){0};
    tl_file_info info = tl_os_file_info(descriptor);
    tl_os_close(descriptor);
    return info;
}

// Files in OneDrive are reparse points too, but no links.
tl_file_kind tl_os_own_kind(const char *path) {
    int descriptor = open_path(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING,
                               FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT);
    if (descriptor < 0) return TL_FILE_MISSING;
    FILE_ATTRIBUTE_TAG_INFO tag = {0};
    GetFileInformationByHandleEx(tl_handle_of(descriptor), FileAttributeTagInfo, &tag, sizeof tag);
    tl_file_kind kind =
        tl_is_link(tag.FileAttributes, tag.ReparseTag) ? TL_FILE_SPECIAL : tl_os_file_info(descriptor).kind;
    tl_os_close(descriptor);
    return kind;
}

bool tl_os_can_read(const char *path) {
    int descriptor = open_path(path, GENERIC_READ, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    return descriptor >= 0 && tl_os_close(descriptor);
}

int tl_os_open(const char *path) {
    return open_path(path, GENERIC_READ, OPEN_EXISTING, FILE_FLAG_SEQUENTIAL_SCAN);
}

int tl_os_open_without_waiting(const char *path) {
    return tl_os_open(path);
}

int tl_os_open_for_writing(const char *path) {
    int descriptor = open_path(path, GENERIC_WRITE, OPEN_EXISTING, 0), reason = errno;
    if (descriptor < 0) errno = tl_os_path_info(path).kind == TL_FILE_FOLDER ? EISDIR : reason;
    return descriptor;
}

int tl_os_open_for_appending(const char *path) {
    return open_path(path, FILE_APPEND_DATA, OPEN_EXISTING, 0);
}

// The file gets the permissions of its folder.
int tl_os_create(const char *path, unsigned mode) {
    (void)mode;
    return open_path(path, GENERIC_READ | GENERIC_WRITE, CREATE_NEW, 0);
}

// The C library's tmpfile() wants the root of the drive, which users cannot write to.
FILE *tl_os_temporary_file(void) {
    wchar_t folder[MAX_PATH + 1], path[MAX_PATH + 1];
    if (!tl_check_call(GetTempPathW(MAX_PATH, folder) && GetTempFileNameW(folder, L"tl", 0, path)))
        return NULL;
    return _wfopen(path, L"w+bTD");
}

static DWORD transfer_size(size_t size) {
    return size < LARGEST_TRANSFER ? (DWORD)size : LARGEST_TRANSFER;
}

// A pipe delivers a write of no bytes, which is not its end.
int64_t tl_os_read(int descriptor, void *buffer, size_t size) {
    HANDLE handle = tl_handle_of(descriptor);
    DWORD count = 0;
    do {
        if (!tl_check_call(ReadFile(handle, buffer, transfer_size(size), &count, NULL)))
            return errno == EPIPE ? 0 : -1;
    } while (!count && size && PeekNamedPipe(handle, NULL, 0, NULL, &(DWORD){0}, NULL));
    return count;
}

bool tl_os_seek_back(int descriptor, uint64_t size) {
    LARGE_INTEGER distance = {.QuadPart = -(int64_t)size};
    return tl_check_call(SetFilePointerEx(tl_handle_of(descriptor), distance, NULL, FILE_CURRENT));
}

bool tl_os_wait_for_input(int descriptor, int milliseconds) {
    int64_t deadline = tl_os_monotonic_ns() + (int64_t)milliseconds * TL_NS_PER_MS;
    for (DWORD waiting = 0;
         PeekNamedPipe(tl_handle_of(descriptor), NULL, 0, NULL, &waiting, NULL) && !waiting;) {
        if (milliseconds >= 0 && tl_os_monotonic_ns() >= deadline) return false;
        Sleep(PEEK_EVERY_MS);
    }
    return true;
}

bool tl_os_write_all(int descriptor, const void *bytes, size_t size) {
    HANDLE handle = tl_handle_of(descriptor);
    if (descriptor <= TL_STANDARD_ERROR && GetConsoleMode(handle, &(DWORD){0}))
        return tl_write_to_console(descriptor, bytes, size);
    DWORD written = 0;
    for (const uint8_t *rest = bytes; size; rest += written, size -= written)
        if (!tl_check_call(WriteFile(handle, rest, transfer_size(size), &written, NULL))) return false;
    return true;
}

bool tl_os_close(int descriptor) {
    return tl_check_call(CloseHandle(tl_handle_of(descriptor)));
}

// Only NTFS, and only since Windows 10, can replace a file that somebody is reading.
static bool replace_open_file(const char *from, const wchar_t *to) {
    DWORD length = GetFullPathNameW(to, 0, NULL, NULL);
    DWORD size = (DWORD)(sizeof(FILE_RENAME_INFO) + length * sizeof *to);
    FILE_RENAME_INFO *request = calloc(size, 1);
    int source = request ? open_path(from, DELETE, OPEN_EXISTING, 0) : -1;
    bool ok = source >= 0;
    if (ok) {
        memcpy(request, &(DWORD){REPLACE_EVEN_IF_OPEN}, sizeof(DWORD));
        request->FileNameLength = GetFullPathNameW(to, length, request->FileName, NULL) * (DWORD)sizeof *to;
        ok = SetFileInformationByHandle(tl_handle_of(source), (FILE_INFO_BY_HANDLE_CLASS)RENAME_INFO_EX,
                                        request, size);
        tl_os_close(source);
    }
    free(request);
    return ok;
}

bool tl_os_replace(const char *from, const char *to) {
    wchar_t *source = tl_wide_path(from), *target = tl_wide_path(to);
    bool ok = false;
    for (int attempt = 0; source && target && !ok && attempt < REPLACE_ATTEMPTS; attempt++) {
        if (attempt) Sleep(REPLACE_PAUSE_MS);
        ok = tl_check_call(MoveFileExW(source, target, MOVEFILE_REPLACE_EXISTING));
        if (!ok && errno != EACCES && errno != EBUSY) break;
        ok = ok || replace_open_file(from, target);
    }
    free(source);
    free(target);
    return ok;
}

void tl_os_remove(const char *path) {
    wchar_t *wide = tl_wide_path(path);
    if (wide) DeleteFileW(wide);
    free(wide);
}

// "\\?\C:\a" becomes "C:/a", and "\\?\UNC\server\a" becomes "//server/a".
static char *plain_path(wchar_t *path) {
    for (wchar_t *at = path; (at = wcschr(at, L'\\'));) *at = L'/';
    if (wcsncmp(path, L"//?/UNC/", wcslen(L"//?/UNC/")) == 0)
        *(path += wcslen(L"//?/UN")) = L'/';
    else if (wcsncmp(path, L"//?/", wcslen(L"//?/")) == 0)
        path += wcslen(L"//?/");
    return tl_to_utf8(path, -1);
}

char *tl_os_real_path(const char *path) {
    int descriptor = open_path(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    if (descriptor < 0) return NULL;
    DWORD size = GetFinalPathNameByHandleW(tl_handle_of(descriptor), NULL, 0, 0) + 1;
    wchar_t *wide = calloc(size, sizeof *wide);
    char *real =
        wide && GetFinalPathNameByHandleW(tl_handle_of(descriptor), wide, size, 0) ? plain_path(wide) : NULL;
    free(wide);
    tl_os_close(descriptor);
    return real;
}

static size_t drive_length(const char *path) {
    return isalpha((unsigned char)path[0]) && path[1] == ':' ? 2 : 0;
}

size_t tl_os_folder_length(const char *path) {
    size_t length = drive_length(path);
    for (size_t i = length; path[i]; i++)
        if (strchr(tl_os_separators, path[i])) length = i + 1;
    return length;
}

// "/src/a" is on the current drive. A second separator or a question mark could lead to another machine.
bool tl_os_is_local_absolute_path(const char *path) {
    if (path[0] == '/') return isalnum((unsigned char)path[1]);
    return drive_length(path) && strspn(path + drive_length(path), tl_os_separators);
}
