#include "cli/comparison_options.h"

#include "base/os/file.h"
#include "cli/inputs.h"
#include "cli/output/results.h"
#include "writers/results/comparison.h"

#include <stdlib.h>

static const double DEFAULT_THRESHOLD = 0.05, DEFAULT_MIN_COST = 0.01, DEFAULT_HEAP_MIN_COST = 0.001,
                    MOST_WORK = 1e15;

const tl_option tl_side_options[] = {
    {"vs", 0, NULL, "Stands between the base side's files and the new side's"},
    {"by", 0, "function|module|type|line|root", "What a row is; root is for heap snapshots"},
    {"heap", 0, NULL, "Compare heap snapshots, in recordings that also have samples"},
    {"normalize", 0, "none|time|share",
     "What is comparable: amounts (the same work), amounts per second (the same load), or only shares"},
    {"per", 0, "BASE,NEW", "The work done in each base and each new recording, such as requests served"},
    {0},
};

const tl_option tl_criteria_options[] = {
    {"threshold", 0, "PERCENT", "The smallest change of a row, or of the total, that matters (5%)"},
    {"min-cost", 0, "PERCENT",
     "The smallest part of the total that a row's change must amount to (1%; heaps 0.1%)"},
    {"include-jit", 0, NULL, "Count the time of the JIT and the loader, instead of reporting it apart"},
    {"fail-on", 0, "regression|inconclusive", "Exit with 1 on a regression; or on that and on doubt too"},
    {0},
};

static bool read_sides(tl_cli *cli, tl_open_options sides[TL_SIDES]) {
    size_t separators = 0, count = cli->operands.count, pipes = 0;
    TL_EACH(const tl_given_option, given, &cli->options) separators += strcmp(given->option->name, "vs") == 0;
    size_t split = separators ? tl_given(cli, "vs")->operands_before : 1;
    if (separators > 1 || !split || split >= count || (!separators && count != TL_SIDES))
        return tl_fail(cli->diag, TL_ERROR_USAGE,
                       "diff needs two sides: `diff BASE NEW`, or `diff BASE... --vs NEW...` for several "
                       "recordings a side, or a folder that `tracelift compare` wrote.");
    for (size_t i = 0; i < count; i++) {
        if ((pipes += strcmp(cli->operands.items[i], "-") == 0) > 1)
            return tl_fail(cli->diag, TL_ERROR_USAGE, "standard input can be read only once. Name a file.");
    }
    sides[TL_BASE] = sides[TL_NEW_SIDE] = tl_read_open_options(cli, 0, 0);
    sides[TL_BASE].paths.count = split;
    sides[TL_NEW_SIDE].paths = (tl_string_array){cli->operands.items + split, count - split, count - split};
    return tl_ok(cli->diag);
}

static bool read_work(tl_cli *cli, tl_criteria *criteria) {
    const char *text = tl_arg(cli, "per");
    if (tl_flag(cli, "normalize"))
        return tl_fail(cli->diag, TL_ERROR_USAGE,
                       "--per and --normalize both say what to divide by. Keep one.");
    for (int side = 0; side < TL_SIDES; side++) {
        char *end = NULL;
        double work = criteria->work[side] = strtod(text, &end);
        if (*end != (side == TL_BASE ? ',' : '\0') || !(work > 1 / MOST_WORK && work < MOST_WORK))
            return tl_bad_value(cli, "per", "two positive numbers, as in 1000,1200");
        text = end + 1;
    }
    criteria->normalization = TL_PER_WORK;
    return true;
}

static bool read_criteria(tl_cli *cli, tl_criteria *criteria) {
    *criteria = (tl_criteria){
        .normalization = (tl_normalization)tl_arg_choice(cli, "normalize", TL_PER_RECORDING),
        .design = tl_flag(cli, "normalize") || tl_flag(cli, "per") ? TL_DESIGN_VOUCHED : TL_DESIGN_UNKNOWN,
        .error_rate = TL_ERROR_RATE,
        .includes_jit = tl_flag(cli, "include-jit"),
        .threshold = tl_arg_percent(cli, "threshold", DEFAULT_THRESHOLD),
        .min_cost = tl_arg_percent(cli, "min-cost", DEFAULT_MIN_COST)};
    return (!tl_flag(cli, "per") || read_work(cli, criteria)) && tl_ok(cli->diag);
}

static const char *given_profile_option(const tl_cli *cli) {
    static const char *const names[] = {"metric", "focus", "ignore", "hide", "own-code",
                                        "thread", "pid",   "from",   "to"};
    for (size_t i = 0; i < TL_COUNT_OF(names); i++)
        if (tl_flag(cli, names[i])) return names[i];
    return NULL;
}

static bool trips_gate(tl_cli *cli, tl_verdict verdict) {
    int gate = tl_arg_choice(cli, "fail-on", -1);
    return (gate >= 0 && verdict == TL_REGRESSED) || (gate == 1 && verdict == TL_INCONCLUSIVE);
}

static bool read_all_but_sides(tl_cli *cli, tl_comparison_request *request) {
    // A mistyped option is reported before the long work.
    trips_gate(cli, TL_UNCHANGED);
    tl_row_limit(cli, 0);
    tl_chosen_format(cli);
    *request =
        (tl_comparison_request){.profile_option = given_profile_option(cli),
                                .by = (tl_compared)tl_arg_choice(cli, "by", TL_COMPARE_FUNCTIONS),
                                .by_is_given = tl_flag(cli, "by"),
                                .of_heaps = tl_flag(cli, "heap"),
                                .heap_min_cost = tl_arg_percent(cli, "min-cost", DEFAULT_HEAP_MIN_COST)};
    return read_criteria(cli, &request->criteria) && tl_read_profile_options(cli, &request->profile);
}

bool tl_request_for_pairs(tl_cli *cli, const char *folder, tl_comparison_request *request) {
    if (!read_all_but_sides(cli, request)) return false;
    request->criteria.design = TL_DESIGN_PAIRS;
    for (int side = 0; side < TL_SIDES; side++) {
        const char *path = tl_format(cli->arena, "%s/%s", folder, tl_side_name(side));
        request->sides[side] = tl_read_open_options(cli, 0, 0);
        request->sides[side].paths = (tl_string_array){0};
        if (!path || !TL_PUSH(cli->arena, &request->sides[side].paths, path)) return false;
    }
    return tl_ok(cli->diag);
}

// NULL for an option that is not stored. Paths and process ids mean nothing elsewhere.
static const tl_option *find_stored_option(const char *name) {
    static const char *const unstored[] = {"fail-on", "symbols", "source", "pid", "vs"};
    const tl_option *const lists[] = {tl_side_options, tl_criteria_options, tl_profile_options};
    for (size_t i = 0; i < TL_COUNT_OF(unstored); i++)
        if (strcmp(name, unstored[i]) == 0) return NULL;
    for (size_t i = 0; i < TL_COUNT_OF(lists); i++)
        for (const tl_option *option = lists[i]; option->name; option++)
            if (strcmp(option->name, name) == 0) return option;
    return NULL;
}

bool tl_store_options(tl_cli *cli, tl_pairs_file *file) {
    TL_EACH(const tl_given_option, given, &cli->options) {
        tl_stored_option option = {given->option->name, given->value};
        if (find_stored_option(option.name) && !TL_PUSH(cli->arena, &file->options, option)) return false;
    }
    return true;
}

// An option that was typed takes the place of the stored ones of its name.
static bool restore_options(tl_cli *cli, const char *folder, const tl_pairs_file *file) {
    const tl_cli typed = *cli;
    cli->options.capacity = cli->options.count = 0;
    cli->options.items = NULL;
    TL_EACH(const tl_stored_option, stored, &file->options) {
        const tl_option *option = find_stored_option(stored->name);
        if (!option || !option->value != !stored->value)
            return TL_FAIL(cli->diag, pairs_file_damaged, tl_format(cli->arena, "%s/" TL_PAIRS_FILE, folder));
        if (!tl_flag(&typed, option->name) &&
            !TL_PUSH(cli->arena, &cli->options, (tl_given_option){option, stored->value, 0}))
            return false;
    }
    TL_EACH(const tl_given_option, given, &typed.options) {
        if (!TL_PUSH(cli->arena, &cli->options, *given)) return false;
    }
    return true;
}

// The one operand, or the folder whose base/ and new/ are the two. NULL if neither.
static const char *possible_pairs_folder(tl_cli *cli) {
    const tl_string_array *operands = &cli->operands;
    if (operands->count == 1 && !tl_flag(cli, "vs")) return operands->items[0];
    const char *parent =
        operands->count == TL_SIDES ? tl_format(cli->arena, "%s/..", operands->items[0]) : NULL;
    for (int side = 0; parent && side < TL_SIDES; side++) {
        const char *path = tl_format(cli->arena, "%s/%s", parent, tl_side_name(side));
        if (!path || !tl_is_same_file(tl_os_path_info(path), tl_os_path_info(operands->items[side])))
            return NULL;
    }
    return parent;
}

bool tl_read_comparison_options(tl_cli *cli, tl_comparison_request *request) {
    const char *folder = possible_pairs_folder(cli);
    tl_pairs_file file;
    bool has_pairs = false;
    if (folder && !tl_read_pairs_file(cli->arena, folder, &file, &has_pairs)) return false;
    if (!has_pairs) return read_all_but_sides(cli, request) && read_sides(cli, request->sides);
    if (!restore_options(cli, folder, &file) || !tl_request_for_pairs(cli, folder, request)) return false;
    request->criteria.error_rate = TL_ERROR_RATE * file.error_share;
    return cli->operands.count == 1 || read_sides(cli, request->sides);
}

bool tl_report_comparison(tl_cli *cli, const tl_comparison *comparison) {
    tl_printer printer = tl_printer_of(cli);
    tl_write_comparison(&printer, comparison,
                        tl_row_limit(cli, tl_default_comparison_rows(comparison, printer.format)));
    cli->gate_tripped = trips_gate(cli, comparison->verdict);
    return tl_ok(cli->diag);
}
