#include "cli/manual/manual.h"

// Help text may hold `code`, which stays code.
static void write_prose(tl_output *out, const char *text) {
    for (bool in_code = false; *text; text++) {
        in_code ^= *text == '`';
        if (!in_code && strchr("\\*_[]<>|", *text)) tl_write_char(out, '\\');
        tl_write_char(out, *text);
    }
}

static void write_option(tl_output *out, const tl_option *option) {
    tl_write_string(out, "| ");
    if (option->letter) tl_print(out, "`-%c`, ", option->letter);
    const char *words = option->value ? tl_format(out->arena, "--%s %s", option->name, option->value)
                                      : tl_format(out->arena, "--%s", option->name);
    if (words) tl_write_markdown_code(out, words);
    tl_write_string(out, " | ");
    write_prose(out, option->help);
    tl_write_string(out, " |\n");
}

static void write_command(tl_output *out, const tl_command *command) {
    tl_print(out, "\n## %s\n\n`tracelift %s %s`\n\n", command->name, command->name, command->usage);
    write_prose(out, command->summary);
    tl_write_string(out, command->details ? ". " : ".");
    write_prose(out, tl_details_of(out->arena, command));
    tl_write_string(out, "\n\n| Option | Effect |\n|---|---|\n");
    const tl_option *option;
    for (size_t i = 0; (option = tl_option_at(command, i)); i++) write_option(out, option);
    tl_write_char(out, '\n');
    tl_string_array examples = tl_examples_of(out->arena, command);
    TL_EACH(const char *const, example, &examples) tl_print(out, "    %s\n", *example);
}

void tl_write_markdown_reference(tl_output *out, const tl_command_list *commands) {
    tl_write_string(out, "<!-- Written by scripts/write-reference from the tables in cli/. Edit those. -->\n"
                         "# Command reference\n\n" TL_ABOUT_FILES "\n"
                         "[Inputs, outputs and exit status](command-line.md) has what all commands share.\n\n"
                         "| To | Command | Gives |\n|---|---|---|\n");
    for (size_t i = 0; i < commands->count; i++) {
        const char *topic = tl_topic_starting_at(commands, i), *name = commands->items[i]->name;
        tl_print(out, "| %s | [`%s`](#%s) | ", topic ? topic : "", name, name);
        write_prose(out, commands->items[i]->summary);
        tl_write_string(out, " |\n");
    }
    for (size_t i = 0; i < commands->count; i++) write_command(out, commands->items[i]);
}
