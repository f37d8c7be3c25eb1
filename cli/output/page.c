#include "cli/output/page.h"

#include "base/text.h"

static bool is_standard_output(const char *path) {
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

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
    if (is_standard_output(path) && tl_flag(cli, "json"))
        return tl_fail(cli->diag, TL_ERROR_USAGE,
                       "standard output can take one result: either --json, or `-o -`. Name a file.");
    return true;
}

void tl_announce_page(tl_cli *cli, const char *path, uint64_t size) {
    if (is_standard_output(path)) return;
    if (!tl_flag(cli, "json")) {
        tl_write_string(cli->out, "Wrote ");
        tl_write_plain(cli->out, path);
        tl_print(cli->out, " (%s). Open it in a browser.\n", tl_show_bytes((int64_t)size).text);
        return;
    }
    tl_json json = tl_begin_json(cli);
    tl_json_begin_array(&json, "outputs");
    tl_json_begin_object(&json, NULL);
    tl_json_string(&json, "path", path);
    tl_json_string(&json, "format", "html");
    tl_json_unsigned(&json, "bytes", size);
    tl_json_end_object(&json);
    tl_json_end_array(&json);
    tl_end_json(cli, &json);
}
