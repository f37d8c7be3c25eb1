#include "cli/output/page.h"

#include "base/text.h"
#include "writers/results/written_files.h"

bool tl_check_page_path(tl_cli *cli, const char *path) {
    static const char *const others[] = {".nettrace", ".gcdump", ".zst",     ".gz",    ".json",
                                         ".svg",      ".pb",     ".pftrace", ".folded"};
    if (!*path) return tl_fail(cli->diag, TL_ERROR_USAGE, "-o needs a file's name, and this one is empty.");
    for (size_t i = 0; i < TL_COUNT_OF(others); i++)
        if (tl_ends_with_any_case(path, others[i]))
            return tl_fail(cli->diag, TL_ERROR_USAGE,
                           "%s is no name for an HTML page. End it in .html, or use `tracelift convert` for "
                           "other formats.",
                           path);
    if (tl_is_standard_output(path) && tl_flag(cli, "json"))
        return tl_fail(cli->diag, TL_ERROR_USAGE,
                       "standard output can take one result: either --json, or `-o -`. Name a file.");
    return true;
}

void tl_announce_page(tl_cli *cli, const char *path, uint64_t size) {
    if (tl_is_standard_output(path)) return;
    tl_printer printer = tl_status_printer_of(cli);
    tl_write_written_files(&printer, &(tl_written_file){.path = path, .size = size}, 1, NULL);
}
