#include "dotnet/events.h"
#include "readers/trace/inlining.h"
#include "tests/unit/unit.h"

#define LAST_CHUNK 0x80000000U

static void put(tl_byte_array *bytes, uint64_t value, size_t size) {
    for (size_t i = 0; i < size; i++)
        CU_ASSERT_FATAL(TL_PUSH(test_arena(), bytes, (uint8_t)(value >> 8 * i)));
}

// Node 0 has the children 3 and 1, in that order, and 1 has the child 2.
static tl_byte_array tree_bytes(uint32_t mapped_node) {
    const uint32_t links[][2] = {{3, 0}, {2, 0}, {0, 0}, {0, 1}};
    tl_byte_array bytes = {0};
    put(&bytes, tl_pair(1, TL_COUNT_OF(links)), 8);
    for (size_t i = 0; i < TL_COUNT_OF(links); i++) {
        put(&bytes, 100 + i, 8);
        put(&bytes, 7, 4);
        put(&bytes, tl_pair(links[i][1], links[i][0]), 8);
    }
    put(&bytes, tl_pair(mapped_node, 5), 8);
    put(&bytes, 40, 5);
    return bytes;
}

static void send(tl_inlining_reader *reader, uint64_t thread, uint32_t chunk, const uint8_t *content,
                 size_t size) {
    tl_event_type type = {.provider_name = TL_PRIVATE_PROVIDER, .id = TL_PRIVATE_EVENT_RICH_DEBUG_INFO};
    tl_byte_array payload = {0};
    put(&payload, 0, 2);
    for (int i = 0; i < 3; i++) put(&payload, 100, 8);
    put(&payload, tl_pair((uint32_t)size, chunk), 8);
    for (size_t i = 0; i < size; i++) put(&payload, content[i], 1);
    tl_event event = {
        .type = &type, .payload = payload.items, .size = (uint32_t)payload.count, .thread_id = thread};
    CU_ASSERT(tl_is_inlining_event(&type) && tl_read_inlining_event(reader, &event));
}

static void chunks_are_joined_by_thread(void) {
    tl_inlining inlining = {0};
    tl_inlining_reader reader = {.arena = test_arena(), .scratch = test_arena(), .inlining = &inlining};
    tl_byte_array bytes = tree_bytes(2);
    send(&reader, 1, 0, bytes.items, 30);
    send(&reader, 2, 0, bytes.items, 50);
    send(&reader, 2, LAST_CHUNK | 2, bytes.items + 50, bytes.count - 50); // One was lost.
    send(&reader, 1, LAST_CHUNK | 1, bytes.items + 30, bytes.count - 30);
    CU_ASSERT_FATAL(inlining.trees.count == 1);
    const tl_inline_tree *tree = inlining.trees.items;
    CU_ASSERT(tree->nodes[0].parent == TL_NONE && tree->nodes[1].parent == 0 && tree->nodes[2].parent == 1 &&
              tree->nodes[3].parent == 0);
    CU_ASSERT(tree->mappings->node == 2 && tree->mappings->il_offset == 5 &&
              tree->mappings->native_offset == 40);
}

static void a_damaged_tree_is_dropped_or_safe(void) {
    uint64_t seed = 1;
    tl_inlining inlining = {0};
    tl_inlining_reader reader = {.arena = test_arena(), .scratch = test_arena(), .inlining = &inlining};
    tl_byte_array bytes = tree_bytes(4);
    send(&reader, 1, LAST_CHUNK, bytes.items, bytes.count);
    CU_ASSERT_EQUAL(inlining.trees.count, 0);
    for (int round = 0; round < 500; round++) {
        bytes = tree_bytes(2);
        for (int i = 0; i < 4; i++)
            bytes.items[test_random(&seed) % bytes.count] = (uint8_t)(test_random(&seed) % 5);
        send(&reader, 1, LAST_CHUNK, bytes.items, bytes.count);
    }
    CU_ASSERT(inlining.trees.count > 100);
    TL_EACH(const tl_inline_tree, tree, &inlining.trees) {
        for (uint32_t i = 0; i < tree->node_count; i++)
            CU_ASSERT(tree->nodes[i].parent == TL_NONE || tree->nodes[i].parent < i);
        for (uint32_t i = 0; i < tree->mapping_count; i++)
            CU_ASSERT(tree->mappings[i].node < tree->node_count);
    }
}

SUITE(inline_trees) {
    RUN(chunks_are_joined_by_thread);
    RUN(a_damaged_tree_is_dropped_or_safe);
}
