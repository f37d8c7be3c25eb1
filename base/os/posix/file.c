#include "base/os/file.h"

#include "base/units.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct tl_os_folder {
    DIR *stream;
    const struct dirent *entry;
};

const char tl_os_separators[] = "/";

static tl_file_kind kind_of(mode_t mode) {
    if (S_ISREG(mode)) return TL_FILE_REGULAR;
    return S_ISDIR(mode) ? TL_FILE_FOLDER : TL_FILE_SPECIAL;
}

static tl_file_info info_of(const struct stat *status) {
#ifdef __APPLE__
    struct timespec modified = status->st_mtimespec;
#else
    struct timespec modified = status->st_mtim;
#endif
    // Unsigned, because an archive can give a file any date.
    uint64_t modified_ns = (uint64_t)modified.tv_sec * TL_NS_PER_SECOND + (uint64_t)modified.tv_nsec;
    return (tl_file_info){.kind = kind_of(status->st_mode),
                          .size = (uint64_t)status->st_size,
                          .modified_ns = (int64_t)modified_ns,
                          .volume = (uint64_t)status->st_dev,
                          .id = status->st_ino};
}

tl_file_info tl_os_path_info(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? info_of(&status) : (tl_file_info){0};
}

tl_file_info tl_os_file_info(int descriptor) {
    struct stat status;
    return fstat(descriptor, &status) == 0 ? info_of(&status) : (tl_file_info){0};
}

tl_file_kind tl_os_own_kind(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 ? kind_of(status.st_mode) : TL_FILE_MISSING;
}

bool tl_os_can_read(const char *path) {
    return access(path, R_OK) == 0;
}

int tl_os_open(const char *path) {
    return open(path, O_RDONLY | O_CLOEXEC);
}

int tl_os_open_without_waiting(const char *path) {
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

int tl_os_open_for_writing(const char *path) {
    return open(path, O_WRONLY | O_CLOEXEC);
}

int tl_os_open_for_appending(const char *path) {
    return open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
}

int tl_os_create(const char *path, unsigned mode) {
    return open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
}

FILE *tl_os_temporary_file(void) {
    return tmpfile();
}

int64_t tl_os_read(int descriptor, void *buffer, size_t size) {
    ssize_t count = 0;
    do count = read(descriptor, buffer, size);
    while (count < 0 && errno == EINTR);
    return count;
}

bool tl_os_seek_back(int descriptor, uint64_t size) {
    return lseek(descriptor, -(off_t)size, SEEK_CUR) >= 0;
}

bool tl_os_wait_for_input(int descriptor, int milliseconds) {
    return poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, milliseconds) > 0;
}

bool tl_os_write_all(int descriptor, const void *bytes, size_t size) {
    for (const uint8_t *rest = bytes; size;) {
        ssize_t written = write(descriptor, rest, size);
        if (written < 0 && errno == EINTR) continue;
        if (written < 0) return false;
        rest += written;
        size -= (size_t)written;
    }
    return true;
}

bool tl_os_close(int descriptor) {
    return close(descriptor) == 0;
}

bool tl_os_replace(const char *from, const char *to) {
    return rename(from, to) == 0;
}

void tl_os_remove(const char *path) {
    unlink(path);
}

bool tl_os_make_folder(const char *path, unsigned mode) {
    return mkdir(path, (mode_t)mode) == 0;
}

void tl_os_remove_folder(const char *path) {
    rmdir(path);
}

char *tl_os_real_path(const char *path) {
    return realpath(path, NULL);
}

size_t tl_os_folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash + 1 - path) : 0;
}

bool tl_os_is_local_absolute_path(const char *path) {
    return path[0] == '/';
}

tl_os_folder *tl_os_open_folder(const char *path) {
    DIR *stream = opendir(path);
    if (!stream) return NULL;
    tl_os_folder *folder = malloc(sizeof *folder);
    if (folder) {
        *folder = (tl_os_folder){.stream = stream};
        return folder;
    }
    closedir(stream);
    errno = ENOMEM;
    return NULL;
}

const char *tl_os_next_entry(tl_os_folder *folder) {
    folder->entry = readdir(folder->stream);
    return folder->entry ? folder->entry->d_name : NULL;
}

bool tl_os_entry_is_folder(const tl_os_folder *folder) {
    if (folder->entry->d_type != DT_UNKNOWN) return folder->entry->d_type == DT_DIR;
    struct stat status;
    return fstatat(dirfd(folder->stream), folder->entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           S_ISDIR(status.st_mode);
}

void tl_os_close_folder(tl_os_folder *folder) {
    closedir(folder->stream);
    free(folder);
}
