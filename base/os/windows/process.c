#include "base/os/process.h"

#include "base/os/file.h"
#include "base/os/windows/win32.h"

#include <string.h>

enum {
    CONSOLE_CHUNK = 4096,
    LONGEST_CHARACTER = 4
};

const bool tl_os_has_posix_shell = false;

uint32_t tl_os_process_id(void) {
    return GetCurrentProcessId();
}

// They fail anyway.
void tl_os_survive_failed_writes(void) {
}

bool tl_os_is_terminal(int descriptor) {
    return GetConsoleMode(tl_handle_of(descriptor), &(DWORD){0});
}

bool tl_os_enable_escapes(int descriptor) {
    DWORD mode = 0;
    return GetConsoleMode(tl_handle_of(descriptor), &mode) &&
           SetConsoleMode(tl_handle_of(descriptor),
                          mode | ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

size_t tl_os_terminal_width(int descriptor) {
    CONSOLE_SCREEN_BUFFER_INFO screen;
    if (!GetConsoleScreenBufferInfo(tl_handle_of(descriptor), &screen)) return 0;
    return (size_t)(screen.srWindow.Right - screen.srWindow.Left + 1);
}

// How many bytes at the end are the beginning of a character.
static size_t unfinished_length(const uint8_t *bytes, size_t size) {
    for (size_t length = 1; length < LONGEST_CHARACTER && length <= size; length++) {
        uint8_t byte = bytes[size - length];
        size_t needed = byte >= 0xf0 ? 4 : byte >= 0xe0 ? 3 : byte >= 0xc0 ? 2 : byte < 0x80;
        if (needed) return needed > length ? length : 0;
    }
    return 0;
}

// As UTF-16, because the console's code page is shared with the shell and with a program that we launch.
bool tl_write_to_console(int descriptor, const char *bytes, size_t size) {
    static struct {
        uint8_t bytes[CONSOLE_CHUNK];
        size_t size; // A write may end inside a character, whose beginning then waits here.
    } buffers[TL_STANDARD_ERROR + 1];
    uint8_t *buffer = buffers[descriptor].bytes;
    for (size_t *kept = &buffers[descriptor].size; size;) {
        size_t added = min(size, CONSOLE_CHUNK - *kept), filled = *kept + added;
        memcpy(buffer + *kept, bytes, added);
        bytes += added;
        size -= added;
        *kept = unfinished_length(buffer, filled);
        wchar_t wide[CONSOLE_CHUNK];
        int count =
            MultiByteToWideChar(CP_UTF8, 0, (char *)buffer, (int)(filled - *kept), wide, CONSOLE_CHUNK);
        memmove(buffer, buffer + filled - *kept, *kept);
        if (!tl_check_call(WriteConsoleW(tl_handle_of(descriptor), wide, (DWORD)count, &(DWORD){0}, NULL)))
            return false;
    }
    return true;
}
