#include "cli/output/exports.h"

#include "base/compress.h"
#include "base/text.h"
#include "cli/console.h"
#include "cli/output/results.h"
#include "writers/html/flame_svg.h"
#include "writers/profile/formats.h"

#include <sys/stat.h>
#include <unistd.h>

#define GZIP ".gz"

enum {
    MOST_EXTENSIONS = 4
};

typedef struct {
    const char *name;
    const char *usual;                       // The extension of a file that the user did not name.
    const char *extensions[MOST_EXTENSIONS]; // Each may be followed by GZIP.
    const char *before_path, *after_path;    // How to open the file.
    bool binary;
    uint64_t large; // Uncompressed bytes that may be too much for its viewer; 0 for no limit.
    bool (*write)(tl_arena *scratch, tl_output *out, const tl_export *export);
} format_info;

static const format_info formats[TL_EXPORT_FORMAT_COUNT] = {
    [TL_EXPORT_SPEEDSCOPE] = {.name = "speedscope",
                              .usual = ".speedscope.json",
                              .extensions = {".json", ".speedscope"},
                              .before_path = "drop ",
                              .after_path = " on https://www.speedscope.app",
                              .large = 20 << 20,
                              .write = tl_write_speedscope},
    [TL_EXPORT_PPROF] = {.name = "pprof",
                         .usual = ".pb.gz",
                         .extensions = {".pb", ".pprof", ".prof"},
                         .before_path = "go tool pprof -http=localhost:8080 ",
                         .after_path = "",
                         .binary = true,
                         .write = tl_write_pprof},
    [TL_EXPORT_PERFETTO] = {.name = "perfetto",
                            .usual = ".pftrace",
                            .extensions = {".pftrace", ".perfetto-trace", ".perfetto"},
                            .before_path = "drop ",
                            .after_path = " on https://ui.perfetto.dev",
                            .binary = true,
                            .large = 500 << 20,
                            .write = tl_write_perfetto},
    [TL_EXPORT_FOLDED] = {.name = "folded",
                          .usual = ".folded",
                          .extensions = {".folded", ".collapsed"},
                          .before_path = "give ",
                          .after_path = " to flamegraph.pl, or drop it on https://www.speedscope.app",
                          .write = tl_write_folded},
    [TL_EXPORT_SVG] = {.name = "svg",
                       .usual = ".svg",
                       .extensions = {".svg"},
                       .before_path = "drop ",
                       .after_path = " on a browser",
                       .write = tl_write_flame_svg},
    [TL_EXPORT_GCDUMP] = {.name = "gcdump",
                          .usual = ".gcdump",
                          .extensions = {".gcdump"},
                          .before_path = "give ",
                          .after_path = " to PerfView, Visual Studio or `dotnet-gcdump report`",
                          .binary = true},
};

const tl_option tl_export_options[] = {
    {"output", 'o', "FILE", "Write this file; - is standard output. May be repeated"},
    {"format", 0, TL_EXPORT_FORMATS, "What to write, instead of going by the extension"},
    {"label", 0, "KEY=VALUE", "Put this label on every pprof sample. May be repeated"},
    {"type-frames", 0, NULL, "End each folded stack with the allocated or thrown type"},
    {0},
};

static bool is_standard_output(const char *path) {
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

// Shortens the name if it has the extension.
static bool cut_extension(char *name, const char *extension) {
    if (!tl_ends_with_any_case(name, extension)) return false;
    name[strlen(name) - strlen(extension)] = '\0';
    return true;
}

// TL_EXPORT_FORMAT_COUNT when the name does not say.
static tl_export_format format_of(const char *name) {
    for (size_t i = 0; i < TL_EXPORT_FORMAT_COUNT; i++)
        for (size_t j = 0; j < MOST_EXTENSIONS && formats[i].extensions[j]; j++)
            if (tl_ends_with_any_case(name, formats[i].extensions[j])) return (tl_export_format)i;
    return TL_EXPORT_FORMAT_COUNT;
}

// "app.nettrace.zst" and the recording "app.trace/" both give "app" and the format's extension.
static const char *usual_path(tl_cli *cli, const char *folder, tl_export_format format) {
    static const char *const endings[] = {".zst",      GZIP,      ".zip",   ".tar",
                                          ".nettrace", ".gcdump", ".trace", ".pb"};
    char *input = tl_copy_string(cli->arena, cli->operands.items[0]);
    if (!input) return NULL;
    while (cut_extension(input, "/")) continue;
    for (size_t i = 0; i < TL_COUNT_OF(endings); i++) cut_extension(input, endings[i]);
    const char *stem = tl_base_name(input);
    if (!stem[strspn(stem, ".-")]) stem = "profile";
    return tl_format(cli->arena, "%s%s%s%s", folder, !*folder || tl_ends_with(folder, "/") ? "" : "/", stem,
                     formats[format].usual);
}

static bool unknown_extension(tl_cli *cli, const char *path) {
    const char *extension = strrchr(tl_base_name(path), '.');
    tl_nearest nearest = {.typed = extension ? extension : ""};
    tl_text known = {0};
    for (size_t i = 0; i < TL_EXPORT_FORMAT_COUNT; i++) {
        if (extension) tl_nearest_offer(&nearest, formats[i].extensions[0]);
        if (!tl_text_add_string(cli->arena, &known, formats[i].usual) ||
            !tl_text_add_string(cli->arena, &known, ", "))
            return false;
    }
    if (tl_ends_with_any_case(path, ".html"))
        return tl_fail(cli->diag, TL_ERROR_USAGE, "%s: an HTML page is written by `tracelift report`.", path);
    return tl_fail(cli->diag, TL_ERROR_USAGE,
                   "the name %s does not say which format to write. %s%s%sEnd it in %sor give --format.",
                   path, nearest.best ? "Did you mean " : "", nearest.best ? nearest.best : "",
                   nearest.best ? "? " : "", tl_text_string(&known));
}

// `path` is empty when the user named no file. With several files, --format is only for those that need it.
static bool choose_target(tl_cli *cli, const char *path, bool is_alone, tl_target *target) {
    tl_export_format asked = (tl_export_format)tl_arg_choice(cli, "format", TL_EXPORT_SPEEDSCOPE);
    struct stat status;
    if (!*path || (!is_standard_output(path) && stat(path, &status) == 0 && S_ISDIR(status.st_mode)))
        path = usual_path(cli, path, asked);
    char *name = path ? tl_copy_string(cli->arena, path) : NULL;
    if (!name || !tl_ok(cli->diag)) return false;
    bool gzip = cut_extension(name, GZIP), has_format = tl_flag(cli, "format");
    if (tl_ends_with_any_case(name, ".zst"))
        return tl_fail(cli->diag, TL_ERROR_USAGE,
                       "%s: no viewer reads zstd. End the name in " GZIP " instead.", path);
    if (tl_ends_with_any_case(name, ".nettrace"))
        return tl_fail(cli->diag, TL_ERROR_USAGE,
                       "%s is a capture's name, and captures are only read. Give -o another.", path);
    tl_export_format format = format_of(name);
    if (format == TL_EXPORT_FORMAT_COUNT && !has_format && !is_standard_output(path))
        return unknown_extension(cli, path);
    if (format == TL_EXPORT_FORMAT_COUNT || (has_format && is_alone)) format = asked;
    gzip |= format == TL_EXPORT_PPROF && !tl_ends_with_any_case(name, ".pb");
    *target = (tl_target){.path = path, .format = format, .gzip = gzip};
    return true;
}

static bool check_standard_output(tl_cli *cli, const tl_targets *targets) {
    size_t users = tl_flag(cli, "json");
    TL_EACH(const tl_target, target, targets) {
        if (!is_standard_output(target->path)) continue;
        if (++users > 1)
            return tl_fail(cli->diag, TL_ERROR_USAGE,
                           "standard output can take one result: either --json, or one `-o -`. Name a file.");
        if (formats[target->format].binary && isatty(STDOUT_FILENO))
            return tl_fail(
                cli->diag, TL_ERROR_USAGE,
                "%s is a binary format, unfit for a terminal. Name a file, or redirect the output.",
                formats[target->format].name);
    }
    return true;
}

static bool check_labels(tl_cli *cli) {
    static const char *const reserved[] = {TL_PPROF_THREAD "=", TL_PPROF_THREAD_ID "=",
                                           TL_PPROF_PROCESS_ID "=", TL_PPROF_TYPE "="};
    tl_string_array labels = tl_arg_list(cli, "label");
    for (size_t i = 0; i < labels.count; i++) {
        const char *label = labels.items[i];
        int length = (int)strcspn(label, "=");
        if (!length || !label[length] || !label[length + 1])
            return tl_fail(cli->diag, TL_ERROR_USAGE,
                           "--label needs a key and a value, as in host=web1, not \"%s\".", label);
        bool taken = false;
        for (size_t j = 0; j < TL_COUNT_OF(reserved); j++) taken |= tl_starts_with(label, reserved[j]);
        if (taken)
            return tl_fail(cli->diag, TL_ERROR_USAGE,
                           "tracelift sets the label %.*s itself. Choose another key.", length, label);
        for (size_t j = 0; j < i; j++)
            if (strncmp(labels.items[j], label, (size_t)length + 1) == 0)
                return tl_fail(cli->diag, TL_ERROR_USAGE, "the label %.*s is given twice. Keep one.", length,
                               label);
    }
    return tl_ok(cli->diag);
}

static void warn_if_unused(tl_cli *cli, const tl_targets *targets, const char *option,
                           tl_export_format format) {
    TL_EACH(const tl_target, target, targets) {
        if (target->format == format) return;
    }
    if (tl_flag(cli, option))
        tl_warn(cli->diag, "OPTION_UNUSED", "--%s has no effect: it is for %s files.", option,
                formats[format].name);
}

bool tl_choose_targets(tl_cli *cli, tl_targets *targets) {
    *targets = (tl_targets){0};
    tl_string_array paths = tl_arg_list(cli, "output");
    TL_EACH(const char *const, path, &paths) {
        if (!**path)
            return tl_fail(cli->diag, TL_ERROR_USAGE, "-o needs a file's name, and this one is empty.");
    }
    if (!tl_require_inputs(cli) || (!paths.count && !TL_PUSH(cli->arena, &paths, ""))) return false;
    TL_EACH(const char *const, path, &paths) {
        tl_target target = {0};
        if (!choose_target(cli, *path, paths.count == 1, &target) || !TL_PUSH(cli->arena, targets, target))
            return false;
    }
    warn_if_unused(cli, targets, "label", TL_EXPORT_PPROF);
    warn_if_unused(cli, targets, "type-frames", TL_EXPORT_FOLDED);
    return check_standard_output(cli, targets) && check_labels(cli);
}

bool tl_choose_difference_targets(tl_cli *cli, tl_targets *targets) {
    *targets = (tl_targets){0};
    tl_string_array paths = tl_arg_list(cli, "output");
    TL_EACH(const char *const, path, &paths) {
        char *name = tl_copy_string(cli->arena, *path);
        if (!name) return false;
        tl_target target = {.path = *path, .gzip = cut_extension(name, GZIP)};
        target.format = format_of(name);
        target.gzip |= target.format == TL_EXPORT_PPROF && !tl_ends_with_any_case(name, ".pb");
        target.is_page = tl_ends_with_any_case(name, ".html") || tl_ends_with_any_case(name, ".htm");
        if (!target.is_page && target.format != TL_EXPORT_PPROF && target.format != TL_EXPORT_FOLDED)
            return tl_fail(
                cli->diag, TL_ERROR_USAGE,
                "a difference cannot be written as \"%s\". End the name in .html, .pb.gz (pprof) or .folded.",
                *path);
        if (!TL_PUSH(cli->arena, targets, target)) return false;
    }
    return tl_ok(cli->diag);
}

bool tl_prepare_export(tl_cli *cli, const tl_profile *profile, tl_export *export) {
    // The loader's last warning says why a profile is empty.
    const tl_warning *reason = tl_last_warning(cli->diag);
    if (tl_profile_is_empty(profile) && reason && profile->metric != TL_METRIC_RETAINED)
        return tl_fail(cli->diag, TL_ERROR_NO_DATA, "%s", reason->message);
    if (!tl_export_prepare(cli->arena, profile, export)) return false;
    export->tags = tl_arg_list(cli, "label");
    export->type_frames = tl_flag(cli, "type-frames");
    return tl_ok(cli->diag);
}

tl_output *tl_open_target(tl_cli *cli, tl_target *target) {
    if (is_standard_output(target->path) && isatty(STDOUT_FILENO)) {
        tl_clear_progress(cli->diag);
        cli->diag->on_progress = NULL; // It would be drawn over the text.
    }
    tl_output *file = tl_open_output(cli, target->path);
    target->file = file;
    return target->gzip ? tl_output_compressed(file, TL_COMPRESSION_GZIP) : file;
}

bool tl_export_profile(tl_cli *cli, tl_target *target, const tl_export *export) {
    const format_info *format = &formats[target->format];
    tl_output *out = tl_open_target(cli, target);
    if (!out) return false;
    tl_arena scratch = tl_arena_new(cli->diag);
    format->write(&scratch, out, export);
    tl_arena_free(&scratch);
    if (!tl_output_close(out)) return false;
    if (format->large && tl_output_size(out) > format->large)
        tl_warn(cli->diag, "LARGE_OUTPUT",
                "%s holds %s, which may be too much for a browser tab. Narrow it with --thread, --hide, or "
                "--from and --to.",
                target->path, tl_show_bytes((int64_t)tl_output_size(out)).text);
    return true;
}

static void announce_as_json(tl_cli *cli, const tl_targets *targets, const tl_export *export) {
    tl_json json = tl_begin_json(cli);
    if (export) {
        const tl_metric_info *metric = tl_metric_describe(export->profile->metric);
        tl_json_string(&json, "metric", metric->name);
        tl_json_string(&json, "unit", metric->unit);
        (tl_weighs_time(export->profile) ? tl_json_milliseconds : tl_json_integer)(&json, "total",
                                                                                   export->total);
        tl_json_integer(&json, "samples", export->samples);
    }
    tl_json_begin_array(&json, "outputs");
    TL_EACH(const tl_target, target, targets) {
        tl_json_begin_object(&json, NULL);
        tl_json_string(&json, "path", target->path);
        tl_json_string(&json, "format", formats[target->format].name);
        tl_json_unsigned(&json, "bytes", tl_output_size(target->file));
        tl_json_end_object(&json);
    }
    tl_json_end_array(&json);
    tl_end_json(cli, &json);
}

static void announce_profile(tl_output *out, const tl_export *export) {
    const tl_metric_info *metric = tl_metric_describe(export->profile->metric);
    tl_shown total = metric->kind == TL_CELL_DURATION ? tl_show_duration(export->total)
                     : metric->kind == TL_CELL_BYTES  ? tl_show_bytes(export->total)
                                                      : tl_show_count(export->total);
    tl_print(out, "%s: %s", metric->title, total.text);
    if (export->profile->metric != TL_METRIC_RETAINED)
        tl_print(out, " on %s thread%s", tl_show_count((int64_t) export->threads.count).text,
                 tl_plural(export->threads.count));
    tl_write_char(out, '\n');
}

// So that the line can be pasted into a shell.
static void write_quoted_path(tl_cli *cli, const char *path) {
    bool needs_quotes = path[strcspn(path, " \t\n!\"#$&'()*;<>?[\\]^`{|}~")];
    char *rest = tl_copy_string(cli->arena, path);
    if (needs_quotes) tl_write_char(cli->out, '\'');
    while (rest) {
        tl_write_plain(cli->out, strsep(&rest, "'"));
        if (rest) tl_write_string(cli->out, "'\\''");
    }
    if (needs_quotes) tl_write_char(cli->out, '\'');
}

void tl_announce_targets(tl_cli *cli, const tl_targets *targets, const tl_export *export) {
    TL_EACH(const tl_target, target, targets) {
        if (is_standard_output(target->path)) return;
    }
    if (tl_flag(cli, "json")) {
        announce_as_json(cli, targets, export);
        return;
    }
    if (export) announce_profile(cli->out, export);
    TL_EACH(const tl_target, target, targets) {
        const format_info *format = &formats[target->format];
        tl_write_string(cli->out, "Wrote ");
        tl_write_plain(cli->out, target->path);
        tl_print(cli->out, " (%s, %s)\n  To open it: %s", format->name,
                 tl_show_bytes((int64_t)tl_output_size(target->file)).text, format->before_path);
        write_quoted_path(cli, target->path);
        tl_print(cli->out, "%s\n", format->after_path);
    }
}
