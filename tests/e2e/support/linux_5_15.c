// Preloaded, it makes perf_event_open refuse what Linux 5.15 lacks: the count of lost samples.
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <sys/syscall.h>

enum {
    ARGUMENT_COUNT = 5,
    READ_LOST = 1 << 4
};

long syscall(long number, ...);

long syscall(long number, ...) {
    void *words[ARGUMENT_COUNT];
    va_list arguments;
    va_start(arguments, number);
    for (int i = 0; i < ARGUMENT_COUNT; i++) words[i] = va_arg(arguments, void *);
    va_end(arguments);
    if (number == SYS_perf_event_open && ((struct perf_event_attr *)words[0])->read_format & READ_LOST) {
        errno = EINVAL;
        return -1;
    }
    long (*real)(long, ...) = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    return real(number, words[0], words[1], words[2], words[3], words[4]);
}
