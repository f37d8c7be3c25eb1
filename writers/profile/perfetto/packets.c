#include "writers/profile/perfetto/packets.h"

enum {
    FIELD_PACKET = 1,    // Of Trace.
    FIELD_TIMESTAMP = 8, // Of TracePacket.
    SEQUENCE = 1,
    STATE_CLEARED = 1,
    USES_STATE = 2
};

static void address(Perfetto__TracePacket *packet) {
    packet->trusted_packet_sequence_id = SEQUENCE;
    if (packet->has_sequence_flags) return;
    packet->has_sequence_flags = packet->interned_data || packet->perf_sample || packet->profile_packet ||
                                 (packet->track_event && packet->track_event->has_name_iid);
    packet->sequence_flags = USES_STATE;
}

void tl_perfetto_write(tl_perfetto *trace, Perfetto__TracePacket *packet) {
    address(packet);
    tl_write_message_field(trace->out, FIELD_PACKET, &packet->base);
}

uint64_t tl_perfetto_timestamp(const tl_perfetto *trace, int64_t time) {
    return time > trace->earliest ? (uint64_t)time - (uint64_t)trace->earliest : 0;
}

void tl_perfetto_write_at(tl_perfetto *trace, int64_t time, Perfetto__TracePacket *packet) {
    packet->has_timestamp = true;
    packet->timestamp = tl_perfetto_timestamp(trace, time);
    tl_perfetto_write(trace, packet);
}

void tl_perfetto_intern(tl_perfetto *trace, Perfetto__InternedData *data) {
    Perfetto__TracePacket packet = PERFETTO__TRACE_PACKET__INIT;
    packet.interned_data = data;
    tl_perfetto_write(trace, &packet);
}

tl_perfetto tl_perfetto_begin(tl_arena *arena, tl_output *out, int64_t earliest) {
    tl_perfetto trace = {.arena = arena, .out = out, .earliest = earliest};
    // Perfetto reads a heap profile's time on the coarse clock, and drops it unless it knows how the two
    // relate.
    Perfetto__Clock boot = PERFETTO__CLOCK__INIT, coarse = boot, *clocks[] = {&boot, &coarse};
    boot.clock_id = PERFETTO__CLOCK__ID__BOOT_TIME;
    coarse.clock_id = PERFETTO__CLOCK__ID__MONOTONIC_COARSE;
    Perfetto__ClockSnapshot snapshot = PERFETTO__CLOCK_SNAPSHOT__INIT;
    snapshot.n_clocks = TL_COUNT_OF(clocks);
    snapshot.clocks = clocks;
    Perfetto__TracePacket packet = PERFETTO__TRACE_PACKET__INIT;
    packet.clock_snapshot = &snapshot;
    packet.has_sequence_flags = true;
    packet.sequence_flags = STATE_CLEARED;
    tl_perfetto_write(&trace, &packet);
    return trace;
}

static uint64_t describe_track(tl_perfetto *trace, Perfetto__TrackDescriptor *track) {
    track->uuid = ++trace->tracks;
    Perfetto__TracePacket packet = PERFETTO__TRACE_PACKET__INIT;
    packet.track_descriptor = track;
    tl_perfetto_write(trace, &packet);
    return track->uuid;
}

// Perfetto's ids are 31 bits, and 0 is the kernel's idle task.
static uint32_t usable_id(const tl_perfetto *trace, uint64_t id) {
    return id && id <= INT32_MAX ? (uint32_t)id : INT32_MAX - (uint32_t)trace->owners.count;
}

// A new owner has no track yet. NULL when there is no memory.
static tl_perfetto_owner *find_owner(tl_perfetto *trace, uint32_t process_id, uint64_t thread_id,
                                     bool is_thread) {
    uint64_t key[] = {tl_pair(is_thread, process_id), thread_id};
    if (!TL_RESERVE(trace->arena, &trace->owners, 1)) return NULL;
    uint32_t index = tl_intern(trace->arena, &trace->owner_keys, key, sizeof key);
    if (index == TL_NONE) return NULL;
    if (index == trace->owners.count) trace->owners.items[trace->owners.count++] = (tl_perfetto_owner){0};
    return &trace->owners.items[index];
}

tl_perfetto_owner tl_perfetto_process(tl_perfetto *trace, uint32_t process_id, const char *name) {
    tl_perfetto_owner *owner = find_owner(trace, process_id, 0, false);
    if (!owner || owner->track) return owner ? *owner : (tl_perfetto_owner){0};
    owner->pid = usable_id(trace, process_id);
    Perfetto__ProcessDescriptor process = PERFETTO__PROCESS_DESCRIPTOR__INIT;
    process.pid = (int32_t)owner->pid;
    process.process_name = tl_proto_string(name);
    Perfetto__TrackDescriptor track = PERFETTO__TRACK_DESCRIPTOR__INIT;
    track.process = &process;
    owner->track = describe_track(trace, &track);
    return *owner;
}

tl_perfetto_owner tl_perfetto_thread(tl_perfetto *trace, uint32_t process_id, uint64_t thread_id,
                                     const char *name) {
    uint32_t pid = tl_perfetto_process(trace, process_id, NULL).pid;
    tl_perfetto_owner *owner = find_owner(trace, process_id, thread_id, true);
    if (!owner || owner->track) return owner ? *owner : (tl_perfetto_owner){0};
    owner->pid = pid;
    owner->tid = usable_id(trace, thread_id);
    Perfetto__ThreadDescriptor thread = PERFETTO__THREAD_DESCRIPTOR__INIT;
    thread.pid = (int32_t)owner->pid;
    thread.tid = (int32_t)owner->tid;
    thread.thread_name = tl_proto_string(name);
    Perfetto__TrackDescriptor track = PERFETTO__TRACK_DESCRIPTOR__INIT;
    track.thread = &thread;
    owner->track = describe_track(trace, &track);
    return *owner;
}

static uint64_t describe_child(tl_perfetto *trace, uint64_t parent, const char *name,
                               Perfetto__CounterDescriptor *counter) {
    Perfetto__TrackDescriptor track = PERFETTO__TRACK_DESCRIPTOR__INIT;
    track.name = tl_proto_string(name);
    track.has_parent_uuid = parent != 0;
    track.parent_uuid = parent;
    track.counter = counter;
    return describe_track(trace, &track);
}

uint64_t tl_perfetto_track(tl_perfetto *trace, uint64_t parent, const char *name) {
    return describe_child(trace, parent, name, NULL);
}

uint64_t tl_perfetto_counter_track(tl_perfetto *trace, uint64_t parent, const char *name,
                                   Perfetto__CounterDescriptor__Unit unit) {
    Perfetto__CounterDescriptor counter = PERFETTO__COUNTER_DESCRIPTOR__INIT;
    counter.unit = unit;
    return describe_child(trace, parent, name, &counter);
}

static void write_event(tl_perfetto *trace, uint64_t track, int64_t time, Perfetto__TrackEvent *event) {
    event->track_uuid = track;
    Perfetto__TracePacket packet = PERFETTO__TRACE_PACKET__INIT;
    packet.track_event = event;
    tl_perfetto_write_at(trace, time, &packet);
}

static void write_named(tl_perfetto *trace, uint64_t track, int64_t time, Perfetto__TrackEvent__Type type,
                        const char *name, const tl_perfetto_note *notes, size_t note_count) {
    Perfetto__DebugAnnotation annotations[TL_PERFETTO_MOST_NOTES], *list[TL_PERFETTO_MOST_NOTES];
    Perfetto__TrackEvent event = PERFETTO__TRACK_EVENT__INIT;
    event.type = type;
    event.name = tl_proto_string(name);
    event.n_debug_annotations = TL_MIN(note_count, TL_PERFETTO_MOST_NOTES);
    event.debug_annotations = list;
    for (size_t i = 0; i < event.n_debug_annotations; i++) {
        perfetto__debug_annotation__init(list[i] = &annotations[i]);
        annotations[i].name = tl_proto_string(notes[i].name);
        annotations[i].string_value = tl_proto_string(notes[i].text);
        annotations[i].has_int_value = !notes[i].text;
        annotations[i].int_value = notes[i].number;
    }
    write_event(trace, track, time, &event);
}

void tl_perfetto_slice(tl_perfetto *trace, uint64_t track, int64_t start, int64_t duration, const char *name,
                       const tl_perfetto_note *notes, size_t note_count) {
    int64_t end;
    if (__builtin_add_overflow(start, TL_MAX(duration, 0), &end)) end = INT64_MAX;
    write_named(trace, track, start, PERFETTO__TRACK_EVENT__TYPE__BEGIN, name, notes, note_count);
    write_named(trace, track, end, PERFETTO__TRACK_EVENT__TYPE__END, NULL, NULL, 0);
}

void tl_perfetto_instant(tl_perfetto *trace, uint64_t track, int64_t time, const char *name,
                         const tl_perfetto_note *notes, size_t note_count) {
    write_named(trace, track, time, PERFETTO__TRACK_EVENT__TYPE__INSTANT, name, notes, note_count);
}

void tl_perfetto_counter(tl_perfetto *trace, uint64_t track, int64_t time, int64_t value) {
    Perfetto__TrackEvent event = PERFETTO__TRACK_EVENT__INIT;
    event.type = PERFETTO__TRACK_EVENT__TYPE__COUNTER;
    event.has_counter_value = true;
    event.counter_value = value;
    write_event(trace, track, time, &event);
}

tl_perfetto_stencil tl_perfetto_make_stencil(tl_perfetto *trace, Perfetto__TracePacket *packet) {
    tl_perfetto_stencil stencil = {0};
    address(packet);
    if (protobuf_c_message_get_packed_size(&packet->base) <= sizeof stencil.bytes)
        stencil.size = (uint8_t)protobuf_c_message_pack(&packet->base, stencil.bytes);
    else
        tl_fail(trace->arena->diag, TL_ERROR_LIMIT_EXCEEDED, "a Perfetto packet is too large to repeat.");
    return stencil;
}

// The packet is shorter than 128 bytes, so its length is a varint of one byte.
void tl_perfetto_stamp(tl_perfetto *trace, int64_t time, const tl_perfetto_stencil *stencil) {
    tl_output *out = trace->out;
    if ((size_t)(out->end - out->at) < 3 + TL_LONGEST_VARINT + sizeof *stencil) tl_output_flush(out);
    uint8_t *length = tl_put_tag(out->at, FIELD_PACKET, TL_WIRE_BYTES);
    uint8_t *rest = tl_put_tag(length + 1, FIELD_TIMESTAMP, TL_WIRE_VARINT);
    rest = tl_put_varint(rest, tl_perfetto_timestamp(trace, time));
    memcpy(rest, stencil, sizeof *stencil);
    out->at = rest + stencil->size;
    *length = (uint8_t)(out->at - length - 1);
}
