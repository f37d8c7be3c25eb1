// Reads the kernel's records out of the rings. Their layout follows from the attributes in perf_events.c.
#include "recorder/kernel/rings.h"

#include <linux/perf_event.h>

enum {
    WORD = 8,
    TRAILER_SIZE = 3 * WORD // After any record but a sample: the thread, the time and the timer.
};

static bool read_sample(const tl_rings *rings, tl_cursor *cursor, tl_kernel_record *record) {
    tl_thread_state *state = &record->sample.state;
    record->time = tl_read_i64(cursor);
    record->sample.timer = tl_read_u64(cursor);
    record->sample.period = tl_read_i64(cursor);
    tl_cursor chain = tl_take_cursor(cursor, tl_read_u64(cursor) * WORD);
    if (tl_left(&chain) && tl_load_u64(chain.at) >= PERF_CONTEXT_MAX) tl_take(&chain, WORD);
    state->chain = (tl_bytes){chain.at, tl_left(&chain)};
    state->chain_is_cut = state->chain.size / WORD >= rings->deepest_chain;
    if (tl_read_u64(cursor) != PERF_SAMPLE_REGS_ABI_64) return false;
    state->bp = tl_read_u64(cursor);
    state->sp = tl_read_u64(cursor);
    state->ip = tl_read_u64(cursor);
    tl_cursor room = tl_take_cursor(cursor, tl_read_u64(cursor));
    uint64_t filled = tl_left(&room) ? tl_read_u64(cursor) : 0;
    state->stack = (tl_bytes){room.at, TL_MIN(filled, tl_left(&room))};
    return true;
}

static const char *read_name(tl_cursor *cursor) {
    return memchr(cursor->at, 0, tl_left(cursor)) ? (const char *)cursor->at : "";
}

// False for a record that is of no use.
static bool read_record(const tl_rings *rings, struct perf_event_header header, tl_cursor cursor,
                        tl_kernel_record *record) {
    if (tl_left(&cursor) < TRAILER_SIZE) return false;
    record->time = tl_load_i64(cursor.end - 2 * WORD);
    record->pid = tl_read_u32(&cursor);
    record->tid = tl_read_u32(&cursor);
    switch (header.type) {
    case PERF_RECORD_SAMPLE:
        record->kind = TL_KERNEL_SAMPLE;
        record->sample.is_in_kernel =
            (header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
        return read_sample(rings, &cursor, record) && !cursor.failed;
    case PERF_RECORD_MMAP2:
        record->kind = TL_KERNEL_MAPPING;
        record->mapping.start = tl_read_u64(&cursor);
        record->mapping.size = tl_read_u64(&cursor);
        record->mapping.offset = tl_read_u64(&cursor);
        tl_take(&cursor, WORD); // The device.
        record->mapping.inode = tl_read_u64(&cursor);
        tl_take(&cursor, 2 * WORD); // The inode's generation, the protection and the flags.
        record->name = read_name(&cursor);
        return true;
    case PERF_RECORD_COMM:
        record->kind = TL_KERNEL_THREAD_NAME;
        record->name = read_name(&cursor);
        return true;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        record->kind = header.type == PERF_RECORD_FORK ? TL_KERNEL_THREAD_START : TL_KERNEL_THREAD_EXIT;
        record->tid = tl_read_u32(&cursor); // It follows the parent process's id.
        record->parent = tl_read_u32(&cursor);
        return true;
    case PERF_RECORD_SWITCH:
        record->kind = header.misc & PERF_RECORD_MISC_SWITCH_OUT ? TL_KERNEL_SWITCH_OUT : TL_KERNEL_SWITCH_IN;
        record->was_preempted = header.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;
        return true;
    case PERF_RECORD_LOST:
    case PERF_RECORD_THROTTLE:
        record->kind = header.type == PERF_RECORD_LOST ? TL_KERNEL_LOSS : TL_KERNEL_THROTTLING;
        record->pid = (uint32_t)rings->pid;
        record->lost = tl_read_u64(&cursor);
        return true;
    default: return false;
    }
}

static struct perf_event_mmap_page *control_of(const tl_ring *ring) {
    return (struct perf_event_mmap_page *)(void *)ring->memory;
}

static bool read_ring(tl_rings *rings, unsigned cpu) {
    const tl_ring *ring = &rings->rings[cpu];
    const uint8_t *data = ring->memory + control_of(ring)->data_offset;
    struct perf_event_header header;
    for (uint64_t tail = control_of(ring)->data_tail; tail < ring->head; tail += header.size) {
        size_t at = tail & (rings->ring_size - 1), before_end = rings->ring_size - at;
        const uint8_t *bytes = data + at;
        memcpy(&header, bytes, sizeof header);
        if (header.size < sizeof header) break;
        if (header.size > before_end) {
            uint8_t *whole = tl_alloc(&rings->wrapped, header.size, 1);
            if (!whole) return false;
            memcpy(whole + before_end, data, header.size - before_end);
            bytes = memcpy(whole, bytes, before_end);
        }
        tl_kernel_record record = {.cpu = cpu, .order = rings->records.count};
        tl_cursor contents = tl_cursor_of(bytes + sizeof header, header.size - sizeof header);
        if (read_record(rings, header, contents, &record) && record.pid == (uint32_t)rings->pid &&
            !TL_PUSH(rings->arena, &rings->records, record))
            return false;
    }
    return true;
}

static int compare_records(const void *left, const void *right) {
    const tl_kernel_record *a = left, *b = right;
    return a->time != b->time ? TL_COMPARE(a->time, b->time) : TL_COMPARE(a->order, b->order);
}

bool tl_read_rings(tl_rings *rings) {
    // All at one moment, so that code mapped on one CPU is known before its samples on another.
    for (tl_ring *ring = rings->rings; ring < rings->rings + rings->cpu_count; ring++)
        if (ring->memory) ring->head = __atomic_load_n(&control_of(ring)->data_head, __ATOMIC_ACQUIRE);
    for (unsigned cpu = 0; cpu < rings->cpu_count; cpu++)
        if (rings->rings[cpu].memory && !read_ring(rings, cpu)) return false;
    TL_SORT(&rings->records, compare_records);
    return true;
}

void tl_release_records(tl_rings *rings) {
    for (tl_ring *ring = rings->rings; ring < rings->rings + rings->cpu_count; ring++)
        if (ring->memory) __atomic_store_n(&control_of(ring)->data_tail, ring->head, __ATOMIC_RELEASE);
    rings->records.count = 0;
    tl_arena_free(&rings->wrapped);
}
