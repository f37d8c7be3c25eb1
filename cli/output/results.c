#include "cli/output/results.h"

#include "base/os/file.h"

const tl_option tl_format_options[] = {{"format", 0, TL_TABLE_FORMATS, "How to print the result"}, {0}};
const tl_option tl_common_options[] = {
    {"json", 0, NULL, "Print the result, or the error, as JSON"},
    {"strict", 0, NULL, "Fail on a capture that is cut off, damaged or lost events"},
    {"threads", 0, "N", "Work on at most this many threads; the default is one for each core"},
    {0},
};
const tl_option tl_row_options[] = {{"rows", 'n', "N", "Show this many rows; 0 shows all"}, {0}};

tl_result_format tl_chosen_format(tl_cli *cli) {
    return (tl_result_format)tl_arg_choice(cli, "format",
                                           tl_flag(cli, "json") ? TL_FORMAT_JSON : TL_FORMAT_TEXT);
}

size_t tl_row_limit(tl_cli *cli, size_t fallback) {
    size_t rows = (size_t)tl_arg_count(cli, "rows", fallback, SIZE_MAX);
    return rows ? rows : SIZE_MAX;
}

tl_printer tl_printer_of(tl_cli *cli) {
    return (tl_printer){cli->out, cli->arena, tl_chosen_format(cli), cli->terminal};
}

tl_printer tl_status_printer_of(const tl_cli *cli) {
    return (tl_printer){cli->out, cli->arena, tl_flag(cli, "json") ? TL_FORMAT_JSON : TL_FORMAT_TEXT,
                        cli->terminal};
}

tl_output *tl_open_output(tl_cli *cli, const char *path) {
    tl_file_info output = tl_os_path_info(path);
    TL_EACH(const char *const, operand, &cli->operands) {
        tl_file_info input =
            strcmp(*operand, "-") == 0 ? tl_os_file_info(TL_STANDARD_INPUT) : tl_os_path_info(*operand);
        if (output.kind != TL_FILE_REGULAR || !tl_is_same_file(input, output)) continue;
        tl_fail(cli->diag, TL_ERROR_USAGE, "%s is an input, and would be overwritten. Write to another file.",
                path);
        return NULL;
    }
    return tl_output_to_file(cli->arena, path, 0666);
}
