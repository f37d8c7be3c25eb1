#include "writers/html/markup.h"

#include "base/text.h"

#include <inttypes.h>

void tl_write_markup_text(tl_output *out, const char *text) {
    while (*text) {
        uint32_t character = tl_utf8_next(&text);
        char bytes[4];
        if (character == '<' || character == '>' || character == '&' || character == '"')
            tl_print(out, "&#%" PRIu32 ";", character);
        else if (tl_is_control(character) || character == 0xfffe || character == 0xffff)
            tl_print(out, character < 0x100 ? "\\x%02" PRIx32 : "\\u%04" PRIx32, character);
        else
            tl_write(out, bytes, tl_utf8_put(bytes, character));
    }
}
