#include "recorder/kernel/blocked_threads.h"

#include "base/units.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    WORD = 8,
    MOST_FRAMES_WITHOUT_BP = 16,
    LARGEST_FRAME = 4 << 10,
};

typedef struct {
    char text[4096];
} thread_file;

static bool read_thread_file(int pid, uint32_t thread_id, const char *name, thread_file *file) {
    snprintf(file->text, sizeof file->text, "/proc/%d/task/%u/%s", pid, thread_id, name);
    int descriptor = open(file->text, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return false;
    ssize_t size = read(descriptor, file->text, sizeof file->text - 1);
    close(descriptor);
    file->text[TL_MAX(size, 0)] = 0;
    return size > 0;
}

bool tl_can_read_blocked_threads(int pid) {
    thread_file file;
    return read_thread_file(pid, (uint32_t)pid, "syscall", &file);
}

int64_t tl_times_blocked(int pid, uint32_t thread_id) {
    thread_file file;
    if (!read_thread_file(pid, thread_id, "status", &file)) return -1;
    return tl_keyed_number(file.text, "voluntary_ctxt_switches:", -1);
}

int64_t tl_cpu_time_of(int pid) {
    clockid_t clock = 0;
    struct timespec used = {0};
    bool ok = clock_getcpuclockid(pid, &clock) == 0 && clock_gettime(clock, &used) == 0;
    return ok ? used.tv_sec * TL_NS_PER_SECOND + used.tv_nsec : 0;
}

bool tl_thread_is_runnable(int pid, uint32_t thread_id) {
    thread_file file;
    const char *name_end = read_thread_file(pid, thread_id, "stat", &file) ? strrchr(file.text, ')') : NULL;
    return name_end && tl_starts_with(name_end, ") R");
}

// The file says "running", or else ends with the stack pointer and the address of the instruction.
static bool read_registers(int pid, uint32_t thread_id, tl_thread_state *state) {
    thread_file file;
    char *ip = read_thread_file(pid, thread_id, "syscall", &file) ? strrchr(file.text, ' ') : NULL;
    if (!ip) return false;
    *ip++ = 0;
    const char *sp = strrchr(file.text, ' ');
    state->ip = strtoull(ip, NULL, 16);
    state->sp = sp ? strtoull(sp, NULL, 16) : 0;
    return state->sp && state->ip;
}

static bool needs_bp(tl_unwind_rule rule) {
    return rule.kind != TL_RULE_CALL || rule.return_address.base != TL_BASE_SP ||
           rule.saved_bp.base == TL_BASE_BP;
}

// Whether two words of the stack can be a caller's rbp and a return address.
static bool is_frame_record(const tl_thread_state *state, tl_code_guide guide, size_t offset) {
    if (offset > state->stack.size || state->stack.size - offset < (size_t)2 * WORD) return false;
    uint64_t saved = tl_load_u64(state->stack.data + offset) - state->sp;
    return saved > offset && saved < state->stack.size &&
           guide.describe(guide.context, tl_load_u64(state->stack.data + offset + WORD), true).is_code;
}

// Where the frame record of the function at `ip` lies. Most epilogs add a constant to rsp, which gives it
// away. Otherwise it is the first pair of words that looks like one, though that may be left from an earlier
// call.
static uint64_t find_frame_record(tl_address_space *space, const tl_thread_state *state, tl_code_guide guide,
                                  uint64_t ip, size_t frame) {
    const tl_code_mapping *mapping = tl_code_mapping_at(space, ip);
    tl_unwind_rule rule =
        mapping ? tl_find_unwind_rule(space, mapping, NULL, ip, frame > 0) : (tl_unwind_rule){0};
    if (!needs_bp(rule) && rule.saved_bp.base) return state->sp + frame + (uint64_t)rule.saved_bp.offset;
    for (size_t offset = frame; offset < frame + LARGEST_FRAME; offset += WORD)
        if (is_frame_record(state, guide, offset)) return state->sp + offset;
    return 0;
}

// The kernel does not tell rbp. It matters only if a frame is found by it before any callee has saved it.
static uint64_t find_bp(tl_address_space *space, const tl_thread_state *state, tl_code_guide guide) {
    uint64_t ip = state->ip;
    size_t frame = 0;
    for (unsigned depth = 0; depth < MOST_FRAMES_WITHOUT_BP; depth++) {
        tl_unwind_rule rule = guide.describe(guide.context, ip, depth > 0).rule;
        if (needs_bp(rule)) return find_frame_record(space, state, guide, ip, frame);
        size_t slot = frame + (size_t)rule.return_address.offset;
        if (rule.saved_bp.base || slot > state->stack.size - WORD) return 0;
        ip = tl_load_u64(state->stack.data + slot);
        frame = slot + WORD;
    }
    return 0;
}

bool tl_unwind_blocked_thread(tl_address_space *space, tl_code_guide guide, uint32_t thread_id,
                              tl_unwound_stack *stack) {
    tl_thread_state state = {0};
    if (!read_registers(space->pid, thread_id, &state)) return false;
    tl_forget_live_stacks(&space->live_stacks);
    state.stack = tl_read_live_stack(&space->live_stacks, state.sp);
    if (state.stack.size < WORD) return false;
    state.bp = find_bp(space, &state, guide);
    guide.read_live_stack = NULL; // It would overwrite the stack in hand.
    tl_unwind(&state, guide, stack);
    return true;
}
