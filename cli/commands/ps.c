#include "cli/output/results.h"
#include "cli/recording/options.h"
#include "writers/results/processes.h"
#include "writers/text/shell.h"

#include <stdlib.h>

enum {
    GREETING_MS = 500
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
    tl_printer printer = tl_printer_of(cli);
    tl_process_array processes = {0};
    if (!tl_ok(cli->diag) || !tl_list_processes(cli->arena, &processes)) return false;
    tl_process_list wanted = {0};
    TL_EACH(const tl_process, process, &processes) {
        if (!is_wanted(cli, process)) continue;
        tl_listed_process row = {process->pid, process->name, command_line(cli->arena, process),
                                 version_of(cli, process)};
        if (!TL_PUSH(cli->arena, &wanted, row)) return false;
    }
    tl_write_processes(&printer, &wanted, cli->operands.count > 0);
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
