#include "readers/trace/inlining.h"

#include "dotnet/events.h"

#define LAST_CHUNK 0x80000000U

enum {
    NODE_SIZE = 20,
    MAPPING_SIZE = 13
};

// The runtime describes a method again wherever it is inlined. After an unload, its id may mean another.
static bool is_known(const tl_inlining *inlining, const tl_runtime_method *method) {
    const tl_runtime_method *known =
        method->previous == TL_NONE ? NULL : &inlining->methods.items[method->previous];
    return known && known->module_id == method->module_id && known->token == method->token &&
           known->type_id == method->type_id;
}

static bool read_method(tl_inlining_reader *reader, const tl_event *event) {
    tl_cursor cursor = tl_payload(event);
    tl_inlining *inlining = reader->inlining;
    tl_runtime_method method = {.id = tl_read_u64(&cursor),
                                .time = event->time,
                                .first_argument = (uint32_t)inlining->argument_ids.count};
    method.type_id = tl_read_u64(&cursor);
    method.token = tl_read_u32(&cursor);
    method.argument_count = tl_read_u32(&cursor);
    method.module_id = tl_read_u64(&cursor);
    tl_cursor arguments = tl_take_cursor(&cursor, (uint64_t)method.argument_count * sizeof(uint64_t));
    method.previous = tl_map_get(&inlining->method_by_id, method.id);
    if (cursor.failed || is_known(inlining, &method)) return true;
    while (tl_left(&arguments))
        if (!TL_PUSH(reader->arena, &inlining->argument_ids, tl_read_u64(&arguments))) return false;
    return TL_PUSH(reader->arena, &inlining->methods, method) &&
           tl_map_put(reader->arena, &inlining->method_by_id, method.id,
                      (uint32_t)inlining->methods.count - 1);
}

// The event links a node to its first child and its next sibling. Siblings come in either order.
static void read_nodes(const uint8_t *records, tl_inline_node *nodes, uint32_t count) {
    const size_t offset_field = 8, child_field = 12, sibling_field = 16;
    for (uint32_t i = 0; i < count; i++) {
        const uint8_t *record = records + (size_t)i * NODE_SIZE;
        nodes[i] = (tl_inline_node){tl_load_u64(record), TL_NONE, tl_load_u32(record + offset_field)};
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t child = tl_load_u32(records + (size_t)i * NODE_SIZE + child_field);
        while (child > i && child < count && nodes[child].parent == TL_NONE) {
            nodes[child].parent = i;
            child = tl_load_u32(records + (size_t)child * NODE_SIZE + sibling_field);
        }
    }
}

// False if they are out of order, or name a node that is not there.
static bool read_mappings(tl_cursor records, const tl_inline_tree *tree, tl_inline_mapping *mappings) {
    for (uint32_t i = 0; i < tree->mapping_count; i++) {
        mappings[i].il_offset = tl_read_u32(&records);
        mappings[i].node = tl_read_u32(&records);
        mappings[i].native_offset = tl_read_u32(&records);
        tl_read_u8(&records); // Flags.
        if (mappings[i].node >= tree->node_count ||
            (i && mappings[i].native_offset < mappings[i - 1].native_offset))
            return false;
    }
    return true;
}

// A tree without inlined calls is kept as an empty one: it says that there were none.
static bool add_tree(tl_inlining_reader *reader, tl_inline_tree empty, tl_cursor cursor) {
    tl_inline_tree tree = empty;
    tree.node_count = tl_read_u32(&cursor);
    tree.mapping_count = tl_read_u32(&cursor);
    const uint8_t *node_records = tl_take(&cursor, (uint64_t)tree.node_count * NODE_SIZE);
    tl_cursor mapping_records = tl_take_cursor(&cursor, (uint64_t)tree.mapping_count * MAPPING_SIZE);
    if (cursor.failed || tl_left(&cursor)) return true;
    if (tree.node_count < 2) return TL_PUSH(reader->arena, &reader->inlining->trees, empty);
    tl_inline_node *nodes = TL_NEW(reader->arena, tl_inline_node, tree.node_count);
    tl_inline_mapping *mappings = TL_NEW(reader->arena, tl_inline_mapping, tree.mapping_count);
    if (!nodes || !mappings) return false;
    read_nodes(node_records, nodes, tree.node_count);
    tree.nodes = nodes;
    tree.mappings = mappings;
    return !read_mappings(mapping_records, &tree, mappings) ||
           TL_PUSH(reader->arena, &reader->inlining->trees, tree);
}

static tl_unfinished_tree *unfinished_on(tl_inlining_reader *reader, uint64_t thread_id) {
    uint32_t *index = tl_map_at(reader->scratch, &reader->unfinished_by_thread, thread_id);
    if (index && *index == TL_NONE && TL_PUSH(reader->scratch, &reader->unfinished, (tl_unfinished_tree){0}))
        *index = (uint32_t)reader->unfinished.count - 1;
    return index && *index != TL_NONE ? &reader->unfinished.items[*index] : NULL;
}

static bool read_chunk(tl_inlining_reader *reader, const tl_event *event) {
    tl_cursor cursor = tl_payload(event);
    tl_read_u16(&cursor); // The runtime instance.
    tl_inline_tree empty = {.method_id = tl_read_u64(&cursor), .time = event->time};
    empty.rejit_id = tl_read_u64(&cursor);
    tl_read_u64(&cursor); // The version of the IL.
    uint32_t chunk = tl_read_u32(&cursor), number = chunk & ~LAST_CHUNK;
    tl_cursor content = tl_take_cursor(&cursor, tl_read_u32(&cursor));
    if (cursor.failed || !tl_left(&content)) return true;
    if (chunk == LAST_CHUNK) return add_tree(reader, empty, content);

    tl_unfinished_tree *tree = unfinished_on(reader, event->thread_id);
    if (!tree) return false;
    if (!number) tree->bytes.count = tree->next_chunk = 0;
    if (number != tree->next_chunk) return true; // One was lost.
    if (!TL_RESERVE(reader->scratch, &tree->bytes, tl_left(&content))) return false;
    memcpy(tree->bytes.items + tree->bytes.count, content.at, tl_left(&content));
    tree->bytes.count += tl_left(&content);
    tree->next_chunk = chunk & LAST_CHUNK ? 0 : number + 1;
    return tree->next_chunk || add_tree(reader, empty, tl_cursor_of(tree->bytes.items, tree->bytes.count));
}

bool tl_is_inlining_event(const tl_event_type *type) {
    if (type->provider == TL_PROVIDER_RUNTIME) return type->id == TL_EVENT_METHOD_DETAILS;
    return type->id == TL_PRIVATE_EVENT_RICH_DEBUG_INFO &&
           strcmp(type->provider_name, TL_PRIVATE_PROVIDER) == 0;
}

bool tl_read_inlining_event(tl_inlining_reader *reader, const tl_event *event) {
    return event->type->id == TL_EVENT_METHOD_DETAILS ? read_method(reader, event)
                                                      : read_chunk(reader, event);
}
