#include "base/text.h"
#include "cli/manual/manual.h"
#include "tracelift_version.h"

#include <inttypes.h>

// Keeps roff from typesetting what a reader may paste into a shell.
static void write_roff(tl_output *out, const char *text) {
    static const char special[] = "\\-'`^~\"";
    static const char *const escapes[] = {"\\e", "\\-", "\\(aq", "\\(ga", "\\(ha", "\\(ti", "\\(dq"};
    if (*text == '.') tl_write_string(out, "\\&");
    while (*text) {
        const char *found = strchr(special, *text);
        uint32_t character = tl_utf8_next(&text);
        if (found)
            tl_write_string(out, escapes[found - special]);
        else if (character < 0x80)
            tl_write_char(out, (char)character);
        else
            tl_print(out, "\\[u%04" PRIX32 "]", character);
    }
}

static void write_between(tl_output *out, const char *before, const char *text, const char *after) {
    tl_write_string(out, before);
    write_roff(out, text);
    tl_write_string(out, after);
}

static void write_option(tl_output *out, const tl_option *option) {
    tl_write_string(out, ".TP\n");
    if (option->letter) tl_print(out, "\\fB\\-%c\\fR, ", option->letter);
    write_between(out, "\\fB\\-\\-", option->name, "\\fR");
    if (option->value) write_between(out, " \\fI", option->value, "\\fR");
    write_between(out, "\n", option->help, "\n");
}

static void write_command(tl_output *out, const tl_command *command) {
    tl_print(out, ".SS tracelift %s", command->name);
    write_between(out, " ", command->usage, "\n");
    write_between(out, "", command->summary, ".\n");
    if (command->details) write_between(out, "", tl_details_of(out->arena, command), "\n");
    const tl_option *option;
    for (size_t i = 0; (option = tl_option_at(command, i)); i++) write_option(out, option);
    tl_write_string(out, ".PP\n.nf\n");
    tl_string_array examples = tl_examples_of(out->arena, command);
    TL_EACH(const char *const, example, &examples) write_between(out, "$ ", *example, "\n");
    tl_write_string(out, ".fi\n");
}

void tl_write_man_page(tl_output *out, const tl_command_list *commands) {
    tl_write_string(out, ".TH TRACELIFT 1 \"\" \"tracelift " TL_VERSION "\"\n"
                         ".nh\n.ad l\n"
                         ".SH NAME\ntracelift \\- " TL_TAGLINE "\n"
                         ".SH SYNOPSIS\n.B tracelift\n" TL_USAGE "\n"
                         ".br\n.B tracelift\n[COMMAND] \\-\\-help\n"
                         ".br\n.B tracelift\n\\-\\-version\n"
                         ".br\n.B tracelift\nhelp \\-\\-format " TL_MANUAL_FORMATS "\n"
                         ".SH DESCRIPTION\n"
                         "tracelift records a .NET program to raw captures, and analyses them later on any "
                         "machine.\n");
    write_between(out, "", TL_ABOUT_FILES, "\n");
    tl_write_string(out, "Results go to standard output; warnings and progress go to standard error.\n");
    for (size_t i = 0; i < commands->count; i++) {
        const char *topic = tl_topic_starting_at(commands, i);
        if (topic) {
            tl_write_string(out, ".SH ");
            for (; *topic; topic++) tl_write_char(out, *topic >= 'a' ? (char)(*topic - 'a' + 'A') : *topic);
            tl_write_char(out, '\n');
        }
        write_command(out, commands->items[i]);
    }
    tl_write_string(out,
                    ".SH EXIT STATUS\n"
                    ".TP\n0\nDone, with or without warnings\n"
                    ".TP\n1\nA \\fB\\-\\-fail\\-on\\fR gate tripped\n"
                    ".TP\n2\nWrong usage\n"
                    ".TP\n3\nFailed\n"
                    ".SH ENVIRONMENT\n"
                    ".TP\n.B NO_COLOR\nTurns colour off\n"
                    ".TP\n.B COLUMNS\nThe width that text must fit, instead of the terminal's\n"
                    ".SH SEE ALSO\n"
                    "The manual in \\fIshare/doc/tracelift\\fR, under the prefix that holds the program.\n");
}
