#include "cli/comparison_options.h"

#include "cli/inputs.h"

#include <stdlib.h>

static const double DEFAULT_THRESHOLD = 0.05, DEFAULT_MIN_COST = 0.01, DEFAULT_HEAP_MIN_COST = 0.001,
                    MOST_WORK = 1e15;

const tl_option tl_comparison_options[] = {
    {"vs", 0, NULL, "Stands between the base side's files and the new side's"},
    {"by", 0, "function|module|type|line|root", "What a row is; root is for heap snapshots"},
    {"heap", 0, NULL, "Compare heap snapshots, in recordings that also have samples"},
    {"normalize", 0, "none|time|share",
     "What is comparable: amounts (the same work), amounts per second (the same load), or only shares"},
    {"per", 0, "BASE,NEW", "The work done in each base and each new recording, such as requests served"},
    {"threshold", 0, "PERCENT", "The smallest change of a row, or of the total, that matters (5%)"},
    {"min-cost", 0, "PERCENT",
     "The smallest part of the total that a row's change must amount to (1%; heaps 0.1%)"},
    {0},
};

static bool read_sides(tl_cli *cli, tl_open_options sides[TL_SIDES]) {
    size_t separators = 0, count = cli->operands.count, pipes = 0;
    TL_EACH(const tl_given_option, given, &cli->options) separators += strcmp(given->option->name, "vs") == 0;
    size_t split = separators ? tl_given(cli, "vs")->operands_before : 1;
    if (separators > 1 || !split || split >= count || (!separators && count != TL_SIDES))
        return tl_fail(cli->diag, TL_ERROR_USAGE,
                       "diff needs two sides: `diff BASE NEW`, or `diff BASE... --vs NEW...` for several "
                       "recordings a side.");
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
    *criteria =
        (tl_criteria){.normalization = (tl_normalization)tl_arg_choice(cli, "normalize", TL_PER_RECORDING),
                      .is_vouched = tl_flag(cli, "normalize") || tl_flag(cli, "per"),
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

bool tl_read_comparison_options(tl_cli *cli, tl_comparison_request *request) {
    *request =
        (tl_comparison_request){.profile_option = given_profile_option(cli),
                                .by = (tl_compared)tl_arg_choice(cli, "by", TL_COMPARE_FUNCTIONS),
                                .by_is_given = tl_flag(cli, "by"),
                                .of_heaps = tl_flag(cli, "heap"),
                                .heap_min_cost = tl_arg_percent(cli, "min-cost", DEFAULT_HEAP_MIN_COST)};
    return read_criteria(cli, &request->criteria) && tl_read_profile_options(cli, &request->profile) &&
           read_sides(cli, request->sides);
}
