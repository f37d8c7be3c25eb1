#include "cli/output/heap_facts.h"

#include "analyzer/heap/paths.h"
#include "cli/inputs.h"
#include "writers/results/snapshots.h"

typedef struct {
    tl_heap_timeline timeline;
    uint32_t reachable; // In the .gcdump that the facts are about.
} heap_survey;

static void add_gcdump_facts(tl_facts *facts, const tl_snapshot *snapshot, uint32_t reachable) {
    tl_add_integer_fact(facts, "nodes", "Nodes, with pseudo-nodes", TL_CELL_COUNT,
                        (int64_t)snapshot->stored_nodes);
    tl_add_integer_fact(facts, "reachable_nodes", "Reachable nodes", TL_CELL_COUNT,
                        (int64_t)snapshot->reached_pseudo_nodes + reachable);
    tl_add_integer_fact(facts, "edges", "Edges", TL_CELL_COUNT, (int64_t)snapshot->stored_edges);
    tl_add_integer_fact(facts, "types", "Types", TL_CELL_COUNT, (int64_t)snapshot->stored_types);
}

bool tl_add_heap_facts(tl_cli *cli, tl_facts *facts, tl_table *snapshots) {
    size_t length = tl_snapshot_count(cli->inputs), shown = tl_last_whole_snapshot(cli->inputs);
    heap_survey survey = {0};
    bool complete = true;
    for (size_t i = 0; i < length; i++) {
        const tl_snapshot *snapshot = tl_snapshot_at(cli->inputs, i);
        // The scan has counted a walk's objects, but not a .gcdump's.
        const tl_heap *heap = snapshot->stored_nodes ? tl_query_bare_heap(cli->inputs, i) : NULL;
        if (heap && i == shown) survey.reachable = tl_count_reachable(cli->diag, heap);
        if (!tl_report_snapshot(cli->diag, snapshot)) return false;
        complete &= snapshot->complete;
        if (!TL_PUSH(cli->arena, &survey.timeline, (tl_heap_summary){.snapshot = *snapshot})) return false;
    }
    *snapshots = tl_snapshot_table(cli->arena, &survey.timeline);
    if (!length) return true;

    const tl_snapshot *snapshot = tl_snapshot_at(cli->inputs, shown);
    if (!facts->list.count) {
        tl_add_text_fact(facts, "format", "Format", snapshot->format);
        tl_add_integer_fact(facts, "format_version", "Format version", TL_CELL_ID, snapshot->format_version);
        tl_add_text_fact(facts, "tool", "Written by", snapshot->tool);
        tl_add_integer_fact(facts, "pointer_size", "Pointer size", TL_CELL_BYTES, snapshot->pointer_size);
        tl_add_integer_fact(facts, "complete", "Complete", TL_CELL_FLAG, true);
    }
    TL_EACH(tl_fact, fact, &facts->list) {
        if (!complete && fact->column.key && strcmp(fact->column.key, "complete") == 0)
            fact->value.integer = false;
    }
    tl_add_integer_fact(facts, "objects", "Heap objects", TL_CELL_COUNT, snapshot->objects);
    tl_add_integer_fact(facts, "bytes", "Heap size", TL_CELL_BYTES, snapshot->bytes);
    tl_add_integer_fact(facts, "estimated", snapshot->estimated ? "Estimated from a sample" : NULL,
                        TL_CELL_FLAG, snapshot->estimated);
    if (snapshot->stored_nodes) add_gcdump_facts(facts, snapshot, survey.reachable);
    return tl_ok(cli->diag);
}
