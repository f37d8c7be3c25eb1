#include "recorder/ipc/relay.h"

#include "recorder/process/helper.h"
#include "recorder/process/procfs.h"

#include <errno.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    COPY_SIZE = 64 << 10,
    CHECK_EVERY_MS = 250,
    LONGEST_STOP_MS = 2000
};

// Returns 0, or the errno of the write that failed.
static int write_all(int file, const uint8_t *bytes, size_t size) {
    while (size) {
        ssize_t written = write(file, bytes, size);
        if (written < 0) return errno;
        bytes += written;
        size -= (size_t)written;
    }
    return 0;
}

// A zero byte on the channel says that the file has grown. Any other is the errno that ended the copying.
static void copy(int connection, int file, int channel) {
    uint8_t buffer[COPY_SIZE], error = 0;
    struct pollfd watched[] = {{connection, POLLIN, 0}, {channel, POLLIN, 0}};
    while (!error && poll(watched, TL_COUNT_OF(watched), -1) > 0 && !watched[1].revents) {
        ssize_t size = read(connection, buffer, sizeof buffer);
        if (size <= 0) break;
        error = (uint8_t)write_all(file, buffer, (size_t)size);
        send(channel, "", 1, MSG_DONTWAIT);
    }
    shutdown(connection, SHUT_RDWR);
    if (error) send(channel, &error, 1, 0);
}

static bool is_stopped(int pid) {
    tl_proc_stat stat;
    return tl_read_proc_stat(pid, &stat) && tl_is_stopped_state(stat.state);
}

// Ctrl-Z stops a launched program together with us, and then nobody is kept waiting.
static void watch(int connection, int target_pid, int channel) {
    for (int stopped_ms = 0; stopped_ms < LONGEST_STOP_MS;) {
        if (poll(&(struct pollfd){channel, POLLIN, 0}, 1, CHECK_EVERY_MS)) return;
        int unread = 0;
        ioctl(connection, FIONREAD, &unread);
        bool is_in_the_way = unread && is_stopped(getppid()) && !is_stopped(target_pid);
        stopped_ms = is_in_the_way ? stopped_ms + CHECK_EVERY_MS : 0;
    }
    shutdown(connection, SHUT_RDWR);
}

// We have threads, so the relay allocates no memory and takes no lock.
static bool start(int connection, int file, int target_pid, tl_relay *relay) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) return false;
    int pid = fork(), reason = errno;
    if (pid == 0) {
        tl_become_helper("tracelift-relay");
        setsid(); // Out of reach of the terminal, and of a signal to our process group.
        tl_close_descriptors_except((const int[]){connection, file, ends[1]}, 3);
        if (file >= 0)
            copy(connection, file, ends[1]);
        else
            watch(connection, target_pid, ends[1]);
        _exit(0);
    }
    close(ends[1]);
    if (pid < 0) close(ends[0]);
    if (pid > 0) *relay = (tl_relay){.pid = pid, .channel = ends[0], .file = file};
    errno = reason;
    return pid > 0;
}

bool tl_start_copying_relay(int connection, int file, tl_relay *relay) {
    return start(connection, file, 0, relay);
}

bool tl_start_watching_relay(int connection, int target_pid, tl_relay *relay) {
    return start(connection, -1, target_pid, relay);
}

static void await_growth(tl_relay *relay) {
    uint8_t news[256];
    ssize_t size = read(relay->channel, news, sizeof news);
    if (size > 0) relay->write_error = news[size - 1];
    relay->has_ended = size == 0 || (size < 0 && errno != EINTR);
}

size_t tl_read_relayed(tl_relay *relay, uint8_t *buffer, size_t capacity) {
    ssize_t size = 0;
    while ((size = pread(relay->file, buffer, capacity, relay->offset)) <= 0 && !relay->has_ended)
        await_growth(relay);
    relay->offset += TL_MAX(size, 0);
    return (size_t)TL_MAX(size, 0);
}

void tl_end_relay(tl_relay *relay) {
    if (!relay->pid) return;
    shutdown(relay->channel, SHUT_RDWR);
    close(relay->channel);
    waitpid(relay->pid, NULL, 0);
    relay->pid = 0;
}
