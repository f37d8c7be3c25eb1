#include "cli/output/results.h"
#include "cli/recording/options.h"

#include <stdlib.h>

enum {
    GREETING_MS = 500
};

static const tl_column columns[] = {
    {"pid", "PID", .kind = TL_CELL_ID},
    {"name", "Name", .kind = TL_CELL_NAME},
    {"runtime_version", ".NET", .kind = TL_CELL_TEXT},
    {"command_line", "Command line", .kind = TL_CELL_NAME},
};

static bool is_wanted(const tl_cli *cli, const tl_process *process) {
    TL_EACH(const char *const, word, &cli->operands) {
        char *end = NULL;
        if ((strtol(*word, &end, 10) == process->pid && !*end) || tl_process_has_name(process, *word))
            return true;
    }
    return !cli->operands.count;
}

// Only a self-contained program has to be asked. NULL when it does not tell.
static const char *version_of(tl_cli *cli, const tl_process *process) {
    if (process->version) return process->version;
    tl_diag asking = {0};
    tl_arena scratch = tl_arena_new(&asking);
    tl_target target;
    bool told = tl_greet_target(&scratch, process, (int64_t)GREETING_MS * TL_NS_PER_MS, &target);
    const char *version = told ? tl_copy_string(cli->arena, target.process.version) : NULL;
    tl_arena_free(&scratch);
    return version;
}

static const char *command_line(tl_arena *arena, const tl_process *process) {
    tl_text line = {0};
    TL_EACH(const char *const, word, &process->arguments) {
        if ((line.count && !tl_text_add_string(arena, &line, " ")) ||
            !tl_text_add_string(arena, &line, tl_shell_word(arena, *word)))
            break;
    }
    return tl_text_string(&line);
}

static bool run(tl_cli *cli) {
    tl_result_format format = tl_chosen_format(cli);
    tl_process_array processes = {0};
    if (!tl_ok(cli->diag) || !tl_list_processes(cli->arena, &processes)) return false;
    tl_table table = TL_TABLE(cli->arena, columns);
    TL_EACH(const tl_process, process, &processes) {
        if (!is_wanted(cli, process)) continue;
        tl_add_integer(&table, process->pid);
        tl_add_text(&table, process->name);
        tl_add_text(&table, version_of(cli, process));
        tl_add_text(&table, command_line(cli->arena, process));
    }
    if (format == TL_FORMAT_JSON) {
        tl_json json = tl_begin_json(cli);
        tl_json_table(&json, "processes", &table);
        tl_end_json(cli, &json);
        return tl_ok(cli->diag);
    }
    tl_print_table(cli, &table);
    if (!tl_row_count(&table))
        tl_print_note(cli, "No %s.NET process is running, or it was started with DOTNET_EnableDiagnostics=0.",
                      cli->operands.count ? "such " : "");
    return tl_ok(cli->diag);
}

const tl_command tl_command_ps = {
    .name = "ps",
    .topic = TL_TOPIC_RECORD,
    .rank = 1,
    .summary = "The .NET processes that can be recorded",
    .usage = "[OPTIONS] [PID|NAME...]",
    .details = "Those in containers are listed too, under the id that they have here.",
    .examples = "tracelift ps\n"
                "tracelift ps storefront --json",
    .options = {tl_format_options, tl_common_options},
    .run = run,
};
