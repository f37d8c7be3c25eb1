// The English of warnings and errors. Each other file of this folder is the table of one domain:
//
//     TL_WARNING(file_too_large, FILE_TOO_LARGE, "{file} is over {limit:bytes}, and is left out.");
//
// Any layer raises it with TL_WARN(diag, file_too_large, name, limit), giving one argument for each name, in
// the order in which the names first appear. A placeholder is {name} or {name:format}:
//
//     count, bytes, duration, percent   as base/units.h shows them
//     s                                 the plural ending for that number
//     flag                              an option's name, as it is typed; an operand such as TYPE stays as it
//     is
#pragma once

#include "base/diag.h"

#define TL_WARNING(id, code, wording)                                                                        \
    const tl_message_kind tl_warning_##id = {#code, TL_OK, wording, tl_describe_message}
#define TL_ERROR(id, code, wording)                                                                          \
    const tl_message_kind tl_error_##id = {#code, TL_ERROR_##code, wording, tl_describe_message}

void tl_describe_message(const tl_message *message, char text[TL_MESSAGE_SIZE]);
