#include "cli/output/targets.h"

#include "base/os/file.h"
#include "base/os/process.h"
#include "base/text.h"
#include "cli/arguments.h"
#include "model/pprof_names.h"

const tl_option tl_export_options[] = {
    {"output", 'o', "FILE", "Write this file; - is standard output. May be repeated"},
    {"format", 0, TL_EXPORT_FORMAT_CHOICES, "What to write, instead of going by the extension"},
    {"label", 0, "KEY=VALUE", "Put this label on every pprof sample. May be repeated"},
    {"type-frames", 0, NULL, "End each folded stack with the allocated or thrown type"},
    {0},
};

// Shortens the name if it has the extension.
static bool cut_extension(char *name, const char *extension) {
    if (!tl_ends_with_any_case(name, extension)) return false;
    name[strlen(name) - strlen(extension)] = '\0';
    return true;
}

// "app.nettrace.zst" and the recording "app.trace/" both give "app" and the format's extension.
static const char *usual_path(tl_cli *cli, const char *folder, const tl_export_format *format) {
    static const char *const endings[] = {".zst",      ".gz",     ".zip",   ".tar",
                                          ".nettrace", ".gcdump", ".trace", ".pb"};
    char *input = tl_copy_string(cli->arena, cli->operands.items[0]);
    if (!input) return NULL;
    for (size_t end = strlen(input); end && strchr(tl_os_separators, input[end - 1]);) input[--end] = '\0';
    for (size_t i = 0; i < TL_COUNT_OF(endings); i++) cut_extension(input, endings[i]);
    const char *stem = tl_base_name(input);
    if (!stem[strspn(stem, ".-")]) stem = "profile";
    return tl_format(cli->arena, "%s%s%s%s", folder, !folder[tl_os_folder_length(folder)] ? "" : "/", stem,
                     format->usual_extension);
}

static bool unknown_extension(tl_cli *cli, const char *path) {
    const char *extension = strrchr(tl_base_name(path), '.');
    tl_nearest nearest = {.typed = extension ? extension : ""};
    tl_text known = {0};
    const tl_export_format *format;
    for (size_t i = 0; (format = tl_export_format_at(i)); i++) {
        if (!format->extensions[0]) continue;
        if (extension) tl_nearest_offer(&nearest, format->extensions[0]);
        if (!tl_text_add_string(cli->arena, &known, format->usual_extension) ||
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
static bool choose_target(tl_cli *cli, const char *path, bool is_alone, tl_export_target *target) {
    const tl_export_format *asked = tl_export_format_at((size_t)tl_arg_choice(cli, "format", 0));
    if (!*path || (!tl_is_standard_output(path) && tl_os_path_info(path).kind == TL_FILE_FOLDER))
        path = usual_path(cli, path, asked);
    if (!path || !tl_ok(cli->diag)) return false;
    if (tl_has_extension(path, ".zst"))
        return tl_fail(cli->diag, TL_ERROR_USAGE, "%s: no viewer reads zstd. End the name in .gz instead.",
                       path);
    if (tl_has_extension(path, ".nettrace"))
        return tl_fail(cli->diag, TL_ERROR_USAGE,
                       "%s is a capture's name, and captures are only read. Give -o another.", path);
    const tl_export_format *format = tl_export_format_of(path);
    bool has_format = tl_flag(cli, "format");
    if (!format && !has_format && !tl_is_standard_output(path)) return unknown_extension(cli, path);
    bool is_for_server = format == &tl_export_pprof && !asked->extensions[0];
    bool is_as_asked = !format || (has_format && is_alone) || is_for_server;
    *target = (tl_export_target){.path = path, .format = is_as_asked ? asked : format};
    return true;
}

static bool check_standard_output(tl_cli *cli, const tl_targets *targets) {
    size_t users = tl_flag(cli, "json");
    TL_EACH(const tl_export_target, target, targets) {
        if (!tl_is_standard_output(target->path)) continue;
        if (++users > 1)
            return tl_fail(cli->diag, TL_ERROR_USAGE,
                           "standard output can take one result: either --json, or one `-o -`. Name a file.");
        if (target->format->is_binary && tl_os_is_terminal(TL_STANDARD_OUTPUT))
            return tl_fail(
                cli->diag, TL_ERROR_USAGE,
                "%s is a binary format, unfit for a terminal. Name a file, or redirect the output.",
                target->format->name);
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

static void warn_of_unused_options(tl_cli *cli, const tl_targets *targets) {
    bool has_labels = false, has_type_frames = false;
    TL_EACH(const tl_export_target, target, targets) {
        has_labels |= target->format->has_labels;
        has_type_frames |= target->format->has_type_frames;
    }
    if (tl_flag(cli, "label") && !has_labels) TL_WARN(cli->diag, option_of_other_format, "label", "pprof");
    if (tl_flag(cli, "type-frames") && !has_type_frames)
        TL_WARN(cli->diag, option_of_other_format, "type-frames", "folded");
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
        tl_export_target target = {0};
        if (!choose_target(cli, *path, paths.count == 1, &target) || !TL_PUSH(cli->arena, targets, target))
            return false;
    }
    warn_of_unused_options(cli, targets);
    return check_standard_output(cli, targets) && check_labels(cli);
}

bool tl_choose_difference_targets(tl_cli *cli, tl_targets *targets) {
    *targets = (tl_targets){0};
    tl_string_array paths = tl_arg_list(cli, "output");
    TL_EACH(const char *const, path, &paths) {
        tl_export_target target = {.path = *path, .format = tl_export_format_of(*path)};
        target.is_page = tl_has_extension(*path, ".html") || tl_has_extension(*path, ".htm");
        if (!target.is_page && !(target.format && target.format->shows_differences))
            return tl_fail(
                cli->diag, TL_ERROR_USAGE,
                "a difference cannot be written as \"%s\". End the name in .html, .pb.gz (pprof) or .folded.",
                *path);
        if (!TL_PUSH(cli->arena, targets, target)) return false;
    }
    return tl_ok(cli->diag);
}
