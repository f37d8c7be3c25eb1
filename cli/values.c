#include "cli/values.h"

#include "base/text.h"

// The command as if `text` were all that it was given.
static tl_cli narrow(const tl_cli *cli, const char *name, const char *text, tl_given_option *given) {
    tl_cli part = *cli;
    *given = (tl_given_option){.option = tl_given(cli, name)->option, .value = text};
    part.options.items = given;
    part.options.count = 1;
    return part;
}

int64_t tl_duration_in(tl_cli *cli, const char *name, const char *text) {
    tl_given_option given;
    tl_cli part = narrow(cli, name, text, &given);
    return tl_arg_duration(&part, name, 0);
}

int64_t tl_size_in(tl_cli *cli, const char *name, const char *text) {
    tl_given_option given;
    tl_cli part = narrow(cli, name, text, &given);
    return tl_arg_size(&part, name, 0);
}

double tl_percent_in(tl_cli *cli, const char *name, const char *text) {
    tl_given_option given;
    tl_cli part = narrow(cli, name, text, &given);
    return tl_arg_percent(&part, name, 0);
}

int64_t tl_arg_offset(tl_cli *cli, const char *name, int64_t fallback) {
    const char *text = tl_arg(cli, name);
    size_t sign = !text ? 0 : text[0] == '-' ? 1 : tl_starts_with(text, "−") ? strlen("−") : 0;
    if (!sign || !text[sign]) return tl_arg_duration(cli, name, fallback);
    int64_t before_end = tl_duration_in(cli, name, text + sign);
    return -TL_MAX(before_end, 1); // "-0s" is the end.
}
