#include "analyzer/profile/totals.h"
#include "cli/inputs.h"
#include "cli/output/profile.h"

enum {
    DEFAULT_ROWS = 20,
    IDLE_LEAVES_IN_TEXT = 3,
    IDLE_LEAVES_IN_JSON = 20,
    SORT_BY_TOTAL = 1
};

static const tl_option options[] = {
    {"by", 0, "function|module|namespace|thread|type",
     "What a row is; a type is what was allocated or thrown"},
    {"sort", 0, "self|total", "Rank by a row's own time (the default), or with its callees"},
    {0},
};

static const struct {
    const char *key, *title;
} groupings[] = {{"functions", "Function"},
                 {"modules", "Module"},
                 {"namespaces", "Namespace"},
                 {"threads", "Thread"},
                 {"types", "Type"}};

typedef struct {
    tl_profile profile;
    tl_grouping grouping;
    tl_totals totals, idle;
    size_t rows;
} top_result;

static tl_table make_table(tl_cli *cli, const top_result *top) {
    const tl_profile *profile = &top->profile;
    tl_cell_kind weight = tl_metric_describe(profile->metric)->kind;
    bool functions = top->grouping == TL_BY_FUNCTION, threads = top->grouping == TL_BY_THREAD;
    bool types = top->grouping == TL_BY_LABEL, flat = threads || types;
    // The runtime may not give the size of an allocated object, and then their number is not known.
    bool counts_known = profile->counts_objects || profile->metric != TL_METRIC_ALLOC;
    const tl_column columns[] = {
        {"name", NULL, .kind = TL_CELL_NAME},
        {threads ? "id" : NULL, NULL, .kind = TL_CELL_ID},
        {functions ? "module" : NULL, NULL, .kind = TL_CELL_NAME},
        {functions ? "signature" : NULL, NULL, .kind = TL_CELL_NAME},
        {"self", flat ? "Total" : "Self", .kind = weight},
        {"self_share", "Share", .kind = TL_CELL_HEAT},
        {"total", flat ? NULL : "Total", .kind = weight},
        {"total_share", flat ? NULL : "Share", .kind = TL_CELL_SHARE},
        {"self_samples", NULL, .kind = TL_CELL_COUNT},
        {"total_samples", NULL, .kind = TL_CELL_COUNT},
        {types ? "count" : NULL, types && profile->counts_objects ? "Objects" : NULL, .kind = TL_CELL_COUNT},
        {NULL, groupings[top->grouping].title, .kind = TL_CELL_NAME},
        {NULL, "Module", .kind = TL_CELL_NAME, .optional = true},
        {functions ? "file" : NULL, NULL, .kind = TL_CELL_NAME},
        {functions ? "line" : NULL, NULL, .kind = TL_CELL_ID},
    };
    tl_table table = tl_table_copying(cli->arena, columns, TL_COUNT_OF(columns));
    const char **names = functions ? tl_profile_distinct_names(cli->arena, profile) : NULL;
    for (size_t i = 0; i < top->rows && tl_ok(cli->diag); i++) {
        const tl_total *row = &top->totals.rows.items[i];
        tl_function function = functions ? profile->functions.items[row->id] : (tl_function){0};
        tl_add_text(&table, row->name);
        tl_add_integer(&table, threads ? (int64_t)profile->threads.items[row->id].id : 0);
        tl_add_text(&table, function.module);
        tl_add_text(&table, function.signature);
        tl_add_integer(&table, row->self.weight);
        tl_add_number(&table, tl_share(profile, row->self, top->totals.whole));
        tl_add_integer(&table, row->total.weight);
        tl_add_number(&table, tl_share(profile, row->total, top->totals.whole));
        tl_add_integer(&table, tl_sample_count(profile, row->self));
        tl_add_integer(&table, tl_sample_count(profile, row->total));
        tl_add_cell(&table, (tl_cell){.missing = !counts_known, .integer = row->total.samples});
        tl_add_text(&table, names ? names[row->id] : row->name);
        tl_add_text(&table, function.module);
        tl_add_location(&table, function.file, function.line);
    }
    return table;
}

static void print_json(tl_cli *cli, const top_result *top, const tl_table *table) {
    tl_json json = tl_begin_json(cli);
    tl_json_profile_basis(&json, &top->profile, top->totals.whole);
    tl_json_table(&json, groupings[top->grouping].key, table);
    tl_json_integer(&json, "rows_left_out", (int64_t)(top->totals.rows.count - top->rows));
    tl_json_milliseconds(&json, "waiting_ms", top->idle.whole.weight);
    tl_json_begin_array(&json, "waiting_in");
    for (size_t i = 0;
         i < TL_MIN(top->idle.rows.count, IDLE_LEAVES_IN_JSON) && top->idle.rows.items[i].self.samples; i++) {
        tl_json_begin_object(&json, NULL);
        tl_json_string(&json, "leaf", top->idle.rows.items[i].name);
        tl_json_milliseconds(&json, "ms", top->idle.rows.items[i].self.weight);
        tl_json_end_object(&json);
    }
    tl_json_end_array(&json);
    tl_end_json(cli, &json);
}

static void print_waiting(tl_cli *cli, const tl_totals *idle) {
    const char *leaves = "";
    for (size_t i = 0; leaves && i < TL_MIN(idle->rows.count, IDLE_LEAVES_IN_TEXT); i++) {
        const tl_total *row = &idle->rows.items[i];
        if (i && row->self.weight < idle->whole.weight / 100) break;
        leaves = tl_format(cli->arena, "%s%s%s (%s)", leaves, i ? ", " : "", row->name,
                           tl_show_duration(row->self.weight).text);
    }
    if (leaves && *leaves)
        tl_print_note(
            cli, "Left out: %s of waiting or in native code, most of it under %s. --metric wall counts it.",
            tl_show_duration(idle->whole.weight).text, leaves);
}

static bool run(tl_cli *cli) {
    top_result top = {.grouping = (tl_grouping)tl_arg_choice(cli, "by", TL_BY_FUNCTION),
                      .rows = tl_row_limit(cli, DEFAULT_ROWS)};
    bool by_total = tl_arg_choice(cli, "sort", 0) == SORT_BY_TOTAL,
         json = tl_chosen_format(cli) == TL_FORMAT_JSON;
    tl_metric metric = (tl_metric)tl_arg_choice(cli, "metric", TL_METRIC_CPU);
    if (top.grouping == TL_BY_LABEL && !tl_metric_describe(metric)->has_types)
        return tl_fail(cli->diag, TL_ERROR_USAGE, "--by type needs --metric alloc or --metric exceptions.");
    if (!tl_load_profile(cli, &top.profile)) return false;
    const tl_profile waiting = tl_profile_left_out(&top.profile);
    if (!tl_profile_totals(cli->arena, &top.profile, top.grouping, &top.totals) ||
        !tl_profile_totals(cli->arena, &waiting, TL_BY_FUNCTION, &top.idle))
        return false;
    if (by_total) tl_sort_by_total(&top.totals);
    top.rows = TL_MIN(top.rows, top.totals.rows.count);

    tl_table table = make_table(cli, &top);
    if (json) {
        print_json(cli, &top, &table);
        return tl_ok(cli->diag);
    }
    tl_print_profile_heading(cli, &top.profile, top.totals.whole);
    tl_print_table(cli, &table);
    if (top.rows < top.totals.rows.count)
        tl_print_note(cli, "%zu more; -n 0 shows all.", top.totals.rows.count - top.rows);
    print_waiting(cli, &top.idle);
    return tl_ok(cli->diag);
}

const tl_command tl_command_top = {
    .name = "top",
    .topic = TL_TOPIC_TIME,
    .rank = 1,
    .summary = "The functions where the time goes",
    .usage = "[OPTIONS] FILE...",
    .details = "Self is the time in the function itself, and total includes what it calls.",
    .examples = "tracelift top app.nettrace\n"
                "tracelift top app.nettrace --focus 'Checkout\\.' --hide '^System\\.' --sort total\n"
                "tracelift top app.nettrace --metric wall --by thread --from 2s --to 5s\n"
                "tracelift top app.nettrace --metric alloc --by type",
    .options = {options, tl_row_options, tl_profile_options, tl_format_options, tl_common_options},
    .run = run,
};
