#include "base/os/windows/win32.h"

#include "base/os/file.h"

#include <errno.h>
#include <stdlib.h>
#include <wchar.h>

enum {
    LONGEST_PLAIN_PATH = MAX_PATH - 13 // A folder must leave room for a short name.
};

wchar_t *tl_to_utf16(const char *text) {
    int count = MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0);
    wchar_t *wide = calloc((size_t)count + 1, sizeof *wide);
    if (wide) MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, count);
    return wide;
}

char *tl_to_utf8(const wchar_t *text, int length) {
    int size = WideCharToMultiByte(CP_UTF8, 0, text, length, NULL, 0, NULL, NULL);
    char *narrow = calloc((size_t)size + 1, 1);
    if (narrow) WideCharToMultiByte(CP_UTF8, 0, text, length, narrow, size, NULL, NULL);
    return narrow;
}

// "C:\a" becomes "\\?\C:\a", and "\\server\a" becomes "\\?\UNC\server\a".
static wchar_t *with_long_prefix(const wchar_t *full) {
    bool is_remote = full[0] == L'\\', has_prefix = is_remote && (full[2] == L'?' || full[2] == L'.');
    const wchar_t *prefix = has_prefix ? L"" : is_remote ? L"\\\\?\\UNC" : L"\\\\?\\";
    wchar_t *path = calloc(wcslen(prefix) + wcslen(full) + 1, sizeof *path);
    return path ? wcscat(wcscpy(path, prefix), full + (is_remote && !has_prefix)) : NULL;
}

wchar_t *tl_wide_path(const char *path) {
    wchar_t *wide = tl_to_utf16(path);
    DWORD size = wide ? GetFullPathNameW(wide, 0, NULL, NULL) : 0;
    if (size <= LONGEST_PLAIN_PATH) return wide;
    wchar_t *full = calloc(size, sizeof *full);
    wchar_t *result = full && GetFullPathNameW(wide, size, full, NULL) ? with_long_prefix(full) : NULL;
    free(full);
    free(wide);
    return result;
}

static int errno_of(DWORD error) {
    switch (error) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_INVALID_NAME:
    case ERROR_BAD_PATHNAME:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME: return ENOENT;
    case ERROR_ACCESS_DENIED: return EACCES;
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
    case ERROR_USER_MAPPED_FILE:
    case ERROR_PIPE_BUSY: return EBUSY;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS: return EEXIST;
    case ERROR_DIRECTORY: return ENOTDIR;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL: return ENOSPC;
    case ERROR_WRITE_PROTECT: return EROFS;
    case ERROR_BROKEN_PIPE:
    case ERROR_PIPE_NOT_CONNECTED:
    case ERROR_NO_DATA: return EPIPE;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY: return ENOMEM;
    case ERROR_FILENAME_EXCED_RANGE: return ENAMETOOLONG;
    case ERROR_BAD_EXE_FORMAT: return ENOEXEC;
    case ERROR_INVALID_HANDLE: return EBADF;
    default: return EIO;
    }
}

bool tl_check_call(bool succeeded) {
    if (!succeeded) errno = errno_of(GetLastError());
    return succeeded;
}

HANDLE tl_handle_of(int descriptor) {
    static const DWORD standard[] = {STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE};
    bool is_standard = descriptor >= 0 && descriptor <= TL_STANDARD_ERROR;
    return is_standard ? GetStdHandle(standard[descriptor]) : LongToHandle(descriptor);
}

int tl_descriptor_of(HANDLE handle) {
    return tl_check_call(handle && handle != INVALID_HANDLE_VALUE) ? (int)HandleToLong(handle) : -1;
}
