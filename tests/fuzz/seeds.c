#include "tests/fuzz/seeds.h"

#include "base/hash.h"
#include "base/text.h"
#include "readers/input/inputs.h"
#include "readers/nettrace/nettrace.h"
#include "readers/symbols/formats/pe.h"
#include "recorder/ipc/request.h"
#include "tests/fuzz/targets/harness.h"
#include "tests/fuzz/targets/script.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <zlib.h>

enum {
    LARGEST_SOURCE = 16 << 20,
    LARGEST_SEED = 40 << 10,
    LARGEST_WHOLE_TRACE = 8 << 10,
    LARGEST_PAYLOAD = 600,
    KEPT_PER_TYPE = 3,
    DEEPEST_STACK = 6,
    EVENTS_PER_SEED = 24,
    BULK_NODE_EVENT = 18
};

typedef struct {
    tl_arena *arena;
    const char *folder;

    // While a capture is cut into scripts.
    tl_capture capture;
    tl_raw_stacks stacks;
    tl_byte_array bytes;
    tl_output *script;
    bool keeps_all, has_heap_walk;
    size_t events;
    int64_t time;
    tl_u32_array kept; // By event type.
} seed_cutter;

// Named by content, so that twins fall together. The last byte picks the command.
static void save(const seed_cutter *cutter, const char *target, tl_bytes seed) {
    if (seed.size > LARGEST_SEED) return;
    uint64_t hash = XXH3_64bits(seed.data, seed.size);
    char *bytes = tl_copy(cutter->arena, seed.data, seed.size);
    const char *folder = tl_format(cutter->arena, "%s/%s", cutter->folder, target);
    fuzz_require(bytes && folder, "memory");
    bytes[seed.size] = (char)hash;
    mkdir(folder, 0777);
    fuzz_write_file(tl_format(cutter->arena, "%s/%016" PRIx64, folder, hash),
                    (tl_bytes){(uint8_t *)bytes, seed.size + 1});
}

static void end_script(seed_cutter *cutter) {
    if (!cutter->script) return;
    tl_bytes script = gathered(cutter->script, &cutter->bytes);
    save(cutter, cutter->has_heap_walk ? "heap-walk" : "events", script);
    if (!cutter->keeps_all) save(cutter, "nettrace", script_to_nettrace(cutter->arena, script));
    cutter->script = NULL;
    cutter->events = cutter->bytes.count = 0;
    cutter->has_heap_walk = false;
}

static bool on_event(void *context, const tl_event *event) {
    seed_cutter *cutter = context;
    const tl_event_type *type = event->type;
    if (!cutter->keeps_all &&
        (event->size > LARGEST_PAYLOAD || cutter->kept.items[type->index]++ >= KEPT_PER_TYPE))
        return true;
    if (!cutter->script) {
        cutter->script = gather(cutter->arena, &cutter->bytes);
        put_number(cutter->script, cutter->capture.pointer_size == 4 ? SCRIPT_32_BIT : 0, 1);
    }
    tl_packed_stack stack = tl_raw_stack(&cutter->stacks, event->stack);
    uint64_t addresses[DEEPEST_STACK];
    uint8_t depth = (uint8_t)TL_MIN(stack.depth, DEEPEST_STACK);
    for (size_t i = 0; i < depth; i++) addresses[i] = tl_raw_address(&cutter->stacks, stack, (uint32_t)i);
    script_add(cutter->script, (script_event){.provider = (uint8_t)type->provider,
                                              .id = (uint16_t)type->id,
                                              .version = (uint8_t)type->version,
                                              .thread = (uint8_t)event->thread_id,
                                              .delay_ns = event->time - cutter->time,
                                              .depth = depth,
                                              .stack = addresses,
                                              .fields = type->fields,
                                              .payload = {event->payload, event->size}});
    cutter->time = event->time;
    cutter->has_heap_walk |= type->provider == TL_PROVIDER_RUNTIME && type->id == BULK_NODE_EVENT;
    if (!cutter->keeps_all && ++cutter->events == EVENTS_PER_SEED) end_script(cutter);
    return true;
}

static tl_event_handler select_all(void *context, const tl_event_type *type) {
    (void)type;
    seed_cutter *cutter = context;
    return TL_PUSH(cutter->arena, &cutter->kept, 0) ? on_event : NULL;
}

static void cut_trace(seed_cutter cutter, tl_bytes file) {
    cutter.keeps_all = file.size <= LARGEST_SEED;
    if (file.size >= 12 && !tl_load_u32(file.data + strlen("Nettrace"))) {
        save(&cutter, "nettrace-6", file);
        return;
    }
    if (file.size <= LARGEST_WHOLE_TRACE) save(&cutter, "nettrace", file);
    cutter.stacks = (tl_raw_stacks){.arena = cutter.arena};
    tl_nettrace_readers readers = {.consumers = {{.context = &cutter, .select = select_all}},
                                   .stacks = &cutter.stacks};
    tl_stream *stream = tl_stream_of_memory(cutter.arena, "seed", file.data, file.size);
    if (stream && tl_read_nettrace(cutter.arena, stream, &readers, &cutter.capture)) end_script(&cutter);
}

// A bundle of version 6 around one assembly.
static void save_bundle(const seed_cutter *cutter, tl_bytes assembly, bool compressed) {
    static const char marker[] = "\x8b\x12\x02\xb9\x6a\x61\x20\x38\x72\x7b\x93\x02\x14\xd7\xa0\x32"
                                 "\x13\xf5\xb9\xe6\xef\xae\x33\x18\xee\x3b\x2d\xce\x24\xb3\x6a\xae";
    const size_t start = 8 + strlen(marker), zlib_header = 2, zlib_trailer = 4;
    uLongf size = compressBound(assembly.size);
    uint8_t *deflated = TL_NEW(cutter->arena, uint8_t, size);
    fuzz_require(deflated && compress(deflated, &size, assembly.data, assembly.size) == Z_OK, "memory");
    tl_bytes stored =
        compressed ? (tl_bytes){deflated + zlib_header, size - zlib_header - zlib_trailer} : assembly;
    tl_byte_array bytes = {0};
    tl_output *out = gather(cutter->arena, &bytes);
    put_number(out, start + stored.size, 8);
    tl_write_string(out, marker);
    tl_write(out, stored.data, stored.size);
    tl_write(out, (uint32_t[]){6, 0, 1}, 3 * sizeof(uint32_t));
    tl_write(out, (uint8_t[41]){0}, 41); // No id, and no locations.
    tl_write(out, (uint64_t[]){start, assembly.size, compressed ? stored.size : 0}, 3 * sizeof(uint64_t));
    tl_write_string(out, "\1\7app.dll");
    save(cutter, "bundle", gathered(out, &bytes));
}

static void cut_assembly(const seed_cutter *cutter, const tl_pe *pe) {
    tl_bytes pdb;
    save(cutter, "pe", pe->file);
    if (!tl_pe_has_embedded_pdb(pe) || !tl_pe_embedded_pdb(cutter->arena, pe, &pdb)) return;
    save(cutter, "pdb", pdb);
    save_bundle(cutter, pe->file, false);
    save_bundle(cutter, pe->file, true);
}

static bool cut_input(void *context, const tl_input *input) {
    const seed_cutter *cutter = context;
    tl_bytes file;
    tl_pe pe;
    if (!tl_stream_read_all(input->stream, cutter->arena, LARGEST_SOURCE, &file)) return false;
    if (tl_ends_with(input->stream->name, ".requests"))
        save(cutter, "requests", file);
    else if (input->kind == TL_INPUT_NETTRACE)
        cut_trace(*cutter, file);
    else if (input->kind == TL_INPUT_GCDUMP)
        save(cutter, "gcdump", file);
    else if (tl_open_pe(&pe, file))
        cut_assembly(cutter, &pe);
    else if (tl_starts_with((const char *)file.data, "BSJB"))
        save(cutter, "pdb", file);
    else if (tl_starts_with((const char *)file.data, TL_IPC_MAGIC))
        save(cutter, "ipc", file);
    else if (tl_ends_with(input->stream->name, "manifest.json"))
        save(cutter, "manifest", file);
    else if (tl_ends_with(input->stream->name, "process.csv"))
        save(cutter, "process", file);
    else if (tl_ends_with(input->stream->name, "comparison.json"))
        save(cutter, "pairs", file);
    else if (tl_ends_with(input->stream->name, "inlined.names"))
        save(cutter, "inlined-names", file);
    else if (input->kind == TL_INPUT_PPROF)
        save(cutter, "pprof", file);
    return true;
}

void cut_seeds(const char *folder, const char *path) {
    tl_diag diag = {0};
    tl_arena arena = tl_arena_new(&diag);
    seed_cutter cutter = {.arena = &arena, .folder = folder};
    tl_bytes file = fuzz_read_file(&arena, path);
    if (tl_sniff((tl_bytes){file.data, TL_MIN(file.size, TL_SNIFF_SIZE)}).kind > TL_INPUT_OTHER)
        save(&cutter, "archive", file);
    tl_visit_inputs(&diag, path, cut_input, &cutter);
    tl_arena_free(&arena);
    tl_diag_free(&diag);
}
