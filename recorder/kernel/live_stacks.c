#include "recorder/kernel/live_stacks.h"

#include <errno.h>
#include <sys/uio.h>

enum {
    WINDOW_SIZE = 192 << 10,
    LEAST_USEFUL = WINDOW_SIZE * 2 / 3,
};

tl_bytes tl_read_live_stack(tl_live_stacks *stacks, uint64_t address) {
    for (unsigned i = 0; i < TL_LIVE_STACK_SLOTS; i++) {
        uint64_t offset = address - stacks->slots[i].start;
        if (offset < stacks->slots[i].size && offset <= WINDOW_SIZE - LEAST_USEFUL)
            return (tl_bytes){stacks->slots[i].bytes + offset, stacks->slots[i].size - offset};
    }
    if (stacks->is_denied) return (tl_bytes){0};
    unsigned slot = stacks->next_slot++ % TL_LIVE_STACK_SLOTS;
    uint8_t **bytes = &stacks->slots[slot].bytes;
    if (!*bytes && !(*bytes = TL_BLOCK(stacks->arena, uint8_t, WINDOW_SIZE))) return (tl_bytes){0};
    struct iovec local = {*bytes, WINDOW_SIZE}, remote = {(void *)address, WINDOW_SIZE}; // NOLINT
    ssize_t size = process_vm_readv(stacks->pid, &local, 1, &remote, 1, 0);
    stacks->is_denied = size < 0 && (errno == EPERM || errno == ENOSYS);
    stacks->slots[slot].start = address;
    stacks->slots[slot].size = size > 0 ? (size_t)size : 0;
    return (tl_bytes){*bytes, stacks->slots[slot].size};
}

void tl_forget_live_stacks(tl_live_stacks *stacks) {
    for (unsigned i = 0; i < TL_LIVE_STACK_SLOTS; i++) stacks->slots[i].size = 0;
    stacks->next_slot = 0;
}
