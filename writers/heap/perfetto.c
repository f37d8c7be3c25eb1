#include "writers/heap/perfetto.h"

#include "writers/profile/perfetto/packets.h"

enum {
    BATCH = 4096,  // Objects in a packet.
    ARRAY_KIND = 4 // Its references need no field names, and a heap walk has none.
};

// Ids count from 1.
typedef struct {
    tl_perfetto trace;
    const tl_heap *heap;
    Perfetto__HeapGraph empty;
    tl_u64_array ids;
} graph_writer;

static void write_part(graph_writer *writer, Perfetto__HeapGraph *part) {
    Perfetto__TracePacket packet = PERFETTO__TRACE_PACKET__INIT;
    packet.heap_graph = part;
    tl_perfetto_write_at(&writer->trace, 0, &packet);
    writer->empty.index++;
}

static bool write_objects(graph_writer *writer) {
    const tl_heap *heap = writer->heap;
    Perfetto__HeapGraphObject *objects = TL_NEW(writer->trace.arena, Perfetto__HeapGraphObject, BATCH);
    Perfetto__HeapGraphObject **pointers = TL_NEW(writer->trace.arena, Perfetto__HeapGraphObject *, BATCH);
    for (uint32_t first = 0, count = 0; objects && pointers && first < heap->object_count; first += count) {
        count = TL_MIN(heap->object_count - first, BATCH);
        const uint32_t *starts = heap->edge_starts + first;
        if (!TL_RESERVE(writer->trace.arena, &writer->ids, (size_t)starts[count] - starts[0] + 1))
            return false;
        for (uint32_t edge = starts[0]; edge < starts[count]; edge++)
            writer->ids.items[edge - starts[0]] = heap->edges[edge] + UINT64_C(1);
        for (uint32_t i = 0; i < count; i++) {
            perfetto__heap_graph_object__init(pointers[i] = &objects[i]);
            objects[i].id = first + i + UINT64_C(1);
            objects[i].type_id = tl_object_type(heap, first + i) + UINT64_C(1);
            objects[i].self_size = (uint64_t)tl_rounded(tl_object_bytes(heap, first + i));
            objects[i].n_reference_object_id = starts[i + 1] - starts[i];
            objects[i].reference_object_id = writer->ids.items + (starts[i] - starts[0]);
        }
        Perfetto__HeapGraph part = writer->empty;
        part.n_objects = count;
        part.objects = pointers;
        write_part(writer, &part);
        tl_progress(writer->trace.arena->diag, "Writing", first, heap->object_count);
    }
    return objects && pointers;
}

static bool write_roots(graph_writer *writer) {
    static const Perfetto__HeapGraphRoot__Type types[TL_ROOT_KIND_COUNT] = {
        [TL_ROOT_STATIC] = PERFETTO__HEAP_GRAPH_ROOT__TYPE__CLASS,
        [TL_ROOT_STACK] = PERFETTO__HEAP_GRAPH_ROOT__TYPE__STACK_FRAME,
        [TL_ROOT_HANDLE] = PERFETTO__HEAP_GRAPH_ROOT__TYPE__GLOBAL_HANDLE,
        [TL_ROOT_FINALIZER] = PERFETTO__HEAP_GRAPH_ROOT__TYPE__FINALIZING};
    for (tl_root_kind kind = 0; kind < TL_ROOT_KIND_COUNT; kind++) {
        writer->ids.count = 0;
        TL_EACH(const tl_heap_root, root, &writer->heap->roots) {
            if (root->kind == kind && !TL_PUSH(writer->trace.arena, &writer->ids, root->object + UINT64_C(1)))
                return false;
        }
        Perfetto__HeapGraphRoot roots = PERFETTO__HEAP_GRAPH_ROOT__INIT, *pointer = &roots;
        roots.root_type = types[kind];
        roots.n_object_ids = writer->ids.count;
        roots.object_ids = writer->ids.items;
        Perfetto__HeapGraph part = writer->empty;
        part.n_roots = 1;
        part.roots = &pointer;
        if (writer->ids.count) write_part(writer, &part);
    }
    return true;
}

static bool write_types(graph_writer *writer) {
    Perfetto__HeapGraph part = writer->empty;
    part.continued = false;
    part.n_types = writer->heap->types.count;
    part.types = TL_NEW(writer->trace.arena, Perfetto__HeapGraphType *, part.n_types);
    Perfetto__HeapGraphType *types = TL_NEW(writer->trace.arena, Perfetto__HeapGraphType, part.n_types);
    if (!part.types || !types) return false;
    for (size_t i = 0; i < part.n_types; i++) {
        perfetto__heap_graph_type__init(part.types[i] = &types[i]);
        types[i].id = i + 1;
        types[i].class_name = (char *)writer->heap->types.items[i].name;
        types[i].kind = ARRAY_KIND;
    }
    write_part(writer, &part);
    return true;
}

bool tl_write_perfetto_heap(tl_output *out, const tl_heap *heap) {
    tl_arena scratch = tl_arena_new(out->arena->diag);
    graph_writer writer = {
        .trace = tl_perfetto_begin(&scratch, out, 0), .heap = heap, .empty = PERFETTO__HEAP_GRAPH__INIT};
    writer.empty.pid =
        (int32_t)tl_perfetto_process(&writer.trace, heap->snapshot.process_id, ".NET heap").pid;
    writer.empty.continued = true;
    bool ok = write_objects(&writer) && write_roots(&writer) && write_types(&writer);
    tl_arena_free(&scratch);
    return ok && tl_ok(out->arena->diag);
}
