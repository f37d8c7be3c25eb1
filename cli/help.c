#include "cli/help.h"

enum {
    HELP_COLUMN = 26,
    MOST_RANKS = 10
};

static void print_title(tl_cli *cli, const char *title) {
    tl_write_char(cli->out, '\n');
    tl_write_style(cli->out, TL_BOLD, cli->terminal);
    tl_write_string(cli->out, title);
    tl_write_style(cli->out, TL_RESET, cli->terminal);
    tl_write_char(cli->out, '\n');
}

void tl_print_overview(tl_cli *cli, const tl_command *const *commands, size_t count) {
    static const char *const topics[TL_TOPIC_COUNT] = {"Record", "Find where the time goes",
                                                       "Find what holds memory", "Compare and share"};
    tl_write_string(cli->out, "tracelift turns .NET traces and heap snapshots into answers, without .NET.\n\n"
                              "Usage: tracelift COMMAND [OPTIONS] FILE...\n");
    for (tl_topic topic = 0; topic < TL_TOPIC_COUNT; topic++) {
        bool titled = false;
        for (int rank = 0; rank < MOST_RANKS; rank++) {
            for (size_t i = 0; i < count; i++) {
                if (commands[i]->topic != topic || commands[i]->rank != rank) continue;
                if (!titled) print_title(cli, topics[topic]);
                titled = true;
                tl_print(cli->out, "  %-10s%s\n", commands[i]->name, commands[i]->summary);
            }
        }
    }
    tl_write_string(cli->out,
                    "\nFILE is a .nettrace or .gcdump, a directory or archive of them, or - for a pipe.\n"
                    "`tracelift COMMAND --help` shows options and examples.\n");
}

static void print_option(tl_cli *cli, const tl_option *option) {
    tl_output *out = cli->out;
    uint64_t start = tl_output_size(out);
    if (option->letter)
        tl_print(out, "  -%c, --%s", option->letter, option->name);
    else
        tl_print(out, "      --%s", option->name);
    if (option->value) tl_print(out, " %s", option->value);
    size_t used = (size_t)(tl_output_size(out) - start);
    if (used + 2 > HELP_COLUMN) {
        tl_write_char(out, '\n');
        used = 0;
    }
    tl_write_repeated(out, " ", HELP_COLUMN - used);
    tl_write_wrapped(out, option->help, HELP_COLUMN, cli->terminal);
}

void tl_print_command_help(tl_cli *cli, const tl_command *command) {
    tl_print(cli->out, "%s\n\nUsage: tracelift %s %s\n", command->summary, command->name, command->usage);
    if (command->details) tl_print(cli->out, "\n%s\n", command->details);
    print_title(cli, "Options");
    for (size_t i = 0; i < TL_MOST_OPTION_LISTS && command->options[i]; i++)
        for (const tl_option *option = command->options[i]; option->name; option++) print_option(cli, option);
    print_title(cli, "Examples");
    for (const char *line = command->examples; *line;) {
        size_t length = strcspn(line, "\n");
        tl_print(cli->out, "  %.*s\n", (int)length, line);
        line += length + (line[length] == '\n');
    }
}
