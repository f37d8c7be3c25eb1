// Finds the command, runs it, and turns its outcome into messages and an exit status.
#include "base/os/file.h"
#include "base/os/process.h"
#include "base/os/strings.h"
#include "base/parallel.h"
#include "base/text.h"
#include "cli/console.h"
#include "cli/manual/manual.h"
#include "cli/output/results.h"
#include "command_list.h"
#include "library/catalogue.h"
#include "tracelift_version.h"

enum {
    EXIT_DONE,
    EXIT_GATE_TRIPPED,
    EXIT_USAGE,
    EXIT_FAILED
};

#define DECLARE(name) extern const tl_command tl_command_##name;
#define ADDRESS(name) &tl_command_##name,
TL_COMMANDS(DECLARE)
static const tl_command *const commands[] = {TL_COMMANDS(ADDRESS)};

static bool is_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "-?") == 0;
}

static bool names_input(const char *word) {
    for (size_t i = 0; i < TL_COUNT_OF(commands); i++)
        if (strcmp(commands[i]->name, word) == 0) return false;
    if (word[0] == '-') return !word[1];
    return strchr(word, '.') || tl_os_folder_length(word) || tl_os_path_info(word).kind != TL_FILE_MISSING;
}

static const tl_command *find_command(tl_diag *diag, const char *name) {
    tl_nearest nearest = {.typed = name};
    for (size_t i = 0; i < TL_COUNT_OF(commands); i++) {
        if (strcmp(commands[i]->name, name) == 0) return commands[i];
        tl_nearest_offer(&nearest, commands[i]->name);
    }
    if (nearest.best)
        tl_fail(diag, TL_ERROR_USAGE, "there is no command \"%s\". Did you mean %s?", name, nearest.best);
    else if (name[0] == '-')
        tl_fail(diag, TL_ERROR_USAGE,
                "a command comes before its options, such as %s. See `tracelift --help`.", name);
    else
        tl_fail(diag, TL_ERROR_USAGE, "there is no command \"%s\". See `tracelift --help`.", name);
    return NULL;
}

// Looks at the raw words, because an error in parsing them must come as JSON too.
static bool asks_for_json(int argc, char **argv) {
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
        if (strcmp(argv[i], "--json") == 0 || tl_compare_any_case(argv[i], "--format=json") == 0) return true;
        if (tl_compare_any_case(argv[i], "json") == 0 && strcmp(argv[i - 1], "--format") == 0) return true;
    }
    return false;
}

// `tracelift help` alone, or with --format.
static bool print_manual(tl_cli *cli, int argc, char **argv) {
    static const tl_option options[] = {
        {"format", 0, TL_MANUAL_FORMATS, NULL}, {"help", 'h', NULL, NULL}, {0}};
    static const tl_command help = {.name = "help", .options = {options}};
    static void (*const writers[])(tl_output *, const tl_command_list *) = {
        tl_write_man_page, tl_write_markdown_reference, tl_write_bash_completion, tl_write_zsh_completion};
    const tl_command *sorted[] = {TL_COMMANDS(ADDRESS)};
    tl_command_list list = {sorted, TL_COUNT_OF(sorted)};
    tl_sort_commands(&list);
    cli->command = &help;
    int format = tl_parse_arguments(cli, argc, argv) ? tl_arg_choice(cli, "format", -1) : -1;
    if (!tl_ok(cli->diag)) return false;
    if (format < 0)
        tl_print_overview(cli, &list);
    else
        writers[format](cli->out, &list);
    return tl_ok(cli->diag);
}

static bool is_version(const char *word) {
    return strcmp(word, "--version") == 0 || strcmp(word, "-V") == 0 || strcmp(word, "version") == 0;
}

static bool run(tl_cli *cli, int argc, char **argv) {
    if (argc <= 1) {
        print_manual(cli, 0, NULL);
        tl_output_flush(cli->out);
        return tl_fail(cli->diag, TL_ERROR_USAGE, "no command was given.");
    }
    bool help = is_help(argv[1]) || strcmp(argv[1], "help") == 0;
    if (help && (argc == 2 || argv[2][0] == '-' || strcmp(argv[2], "help") == 0))
        return print_manual(cli, argc - 2, argv + 2);
    if (is_version(argv[1])) {
        tl_write_string(cli->out, "tracelift " TL_VERSION "\n");
        return true;
    }
    int first_argument = !help && names_input(argv[1]) ? 1 : 2;
    cli->command = first_argument == 1 ? &tl_command_explain : find_command(cli->diag, argv[1 + help]);
    if (!cli->command) return false;
    for (int i = 2; i < argc && strcmp(argv[i], "--") != 0; i++) help |= is_help(argv[i]);
    if (help) {
        tl_print_command_help(cli, cli->command);
        return true;
    }
    if (!tl_parse_arguments(cli, argc - first_argument, argv + first_argument)) return false;
    cli->diag->strict = tl_flag(cli, "strict");
    cli->diag->threads = (unsigned)tl_arg_count(cli, "threads", 0, TL_MOST_THREADS);
    return tl_ok(cli->diag) && cli->command->run(cli);
}

static void print_json_error(const tl_diag *failed) {
    tl_diag diag = {0};
    tl_arena arena = tl_arena_new(&diag);
    tl_json json = {.out = tl_output_to_descriptor(&arena, TL_STANDARD_OUTPUT, "standard output")};
    if (json.out) {
        tl_json_begin_object(&json, NULL);
        tl_json_begin_object(&json, "error");
        tl_json_string(&json, "code", tl_error_name(failed->error));
        tl_json_string(&json, "message", failed->message);
        tl_json_end_object(&json);
        tl_json_end_object(&json);
        tl_output_close(json.out);
    }
    tl_arena_free(&arena);
}

// Results and progress share the screen.
static bool write_result(void *context, const uint8_t *bytes, size_t size) {
    tl_output *out = context;
    tl_clear_progress(out->arena->diag);
    tl_write(out, bytes, size);
    tl_output_flush(out);
    return !out->stopped;
}

// That a program had children is worth knowing, and nothing is wrong with it.
static void say_warning(const tl_warning *warning) {
    bool is_note =
        strcmp(warning->code, "OTHER_PROCESSES") == 0 || strcmp(warning->code, "CHILD_PROCESSES") == 0;
    tl_say(is_note ? "note" : "warning", is_note ? TL_DIM : TL_YELLOW, "%s", warning->message);
}

int tl_main(int argc, char **argv) {
    tl_os_survive_failed_writes();
    tl_diag diag = {0};
    tl_arena arena = tl_arena_new(&diag);
    tl_progress_line progress = {0};
    tl_show_progress(&diag, &progress);
    tl_cli cli = {.diag = &diag, .arena = &arena, .terminal = tl_terminal_of(TL_STANDARD_OUTPUT)};
    tl_output *standard_output = tl_output_to_descriptor(&arena, TL_STANDARD_OUTPUT, "standard output");
    if (standard_output)
        cli.out = tl_output_to_sink(&arena, (tl_sink){.write = write_result, .context = standard_output});
    if (cli.out) {
        if (!run(&cli, argc, argv)) tl_fail(&diag, TL_ERROR_OTHER, "the command failed.");
        tl_output_close(cli.out);
        tl_close_catalogue(cli.inputs);
    }

    tl_clear_progress(&diag);
    for (size_t i = 0; i < diag.warning_count; i++)
        if (strcmp(diag.warnings[i].message, diag.message) != 0) say_warning(&diag.warnings[i]);
    int status = cli.gate_tripped ? EXIT_GATE_TRIPPED : EXIT_DONE;
    if (!tl_ok(&diag)) {
        status = diag.error == TL_ERROR_USAGE ? EXIT_USAGE : EXIT_FAILED;
        tl_say("error", TL_RED, "%s", diag.message);
    }
    tl_arena_free(&arena);
    if (!tl_ok(&diag) && asks_for_json(argc, argv)) print_json_error(&diag);
    tl_diag_free(&diag);
    return status;
}
