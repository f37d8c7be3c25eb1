#include "base/text.h"

bool tl_text_add(tl_arena *arena, tl_text *text, const void *bytes, size_t size) {
    if (!TL_RESERVE(arena, text, size + 1)) return false;
    if (size) memcpy(text->items + text->count, bytes, size);
    text->count += size;
    return true;
}

bool tl_text_add_string(tl_arena *arena, tl_text *text, const char *string) {
    return tl_text_add(arena, text, string, strlen(string));
}

static bool is_surrogate(uint32_t unit) {
    return unit >= 0xd800 && unit < 0xe000;
}

typedef uint8_t narrow_units __attribute__((vector_size(sizeof(tl_units) / 2)));

// Takes eight units at a time, and returns how many it took. The last eight may overlap those before.
static size_t copy_ascii_start(char *out, const uint8_t *utf16, size_t units) {
    size_t done = 0;
    while (done < units && units >= sizeof(narrow_units)) {
        size_t at = TL_MIN(done, units - sizeof(narrow_units));
        tl_units eight = tl_load_units(utf16 + 2 * at);
        if (!tl_are_ascii_units(eight)) break;
        narrow_units narrowed = __builtin_convertvector(eight, narrow_units);
        memcpy(out + at, &narrowed, sizeof narrowed);
        done = at + sizeof narrowed;
    }
    return done;
}

bool tl_text_add_utf16(tl_arena *arena, tl_text *text, tl_bytes utf16) {
    size_t units = utf16.size / 2;
    if (!TL_RESERVE(arena, text, units * 3 + 1)) return false;
    char *out = text->items + text->count;
    size_t ascii = copy_ascii_start(out, utf16.data, units);
    out += ascii;
    for (size_t i = ascii; i < units; i++) {
        uint32_t unit = tl_load_u16(utf16.data + 2 * i);
        if (unit - 1 < 0x7f) {
            *out++ = (char)unit;
            continue;
        }
        uint32_t next = i + 1 < units ? tl_load_u16(utf16.data + 2 * i + 2) : 0;
        if (unit >> 10 == 0xd800 >> 10 && next >> 10 == 0xdc00 >> 10) {
            unit = 0x10000 + ((unit & 0x3ff) << 10 | (next & 0x3ff));
            i++;
        }
        out += tl_utf8_put(out, unit == 0 || is_surrogate(unit) ? TL_REPLACEMENT_CHARACTER : unit);
    }
    text->count = (size_t)(out - text->items);
    return true;
}

const char *tl_text_string(tl_text *text) {
    if (!text->items) return "";
    text->items[text->count] = '\0';
    return text->items;
}

char *tl_copy_utf16(tl_arena *arena, tl_bytes utf16) {
    tl_text text = {0};
    char *copy = tl_text_add_utf16(arena, &text, utf16) ? tl_copy(arena, text.items, text.count) : NULL;
    TL_RELEASE(arena, &text);
    return copy;
}

uint32_t tl_utf8_next(const char **text) {
    static const uint32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)*text;
    ++*text;
    if (bytes[0] < 0x80) return bytes[0];
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4) return TL_REPLACEMENT_CHARACTER;
    unsigned following = 1U + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    uint32_t character = bytes[0] & (0x3fU >> following);
    for (unsigned i = 1; i <= following; i++) {
        if (bytes[i] >> 6 != 2) return TL_REPLACEMENT_CHARACTER;
        character = character << 6 | (bytes[i] & 0x3fU);
    }
    if (character < smallest[following] || character > 0x10ffff || is_surrogate(character))
        return TL_REPLACEMENT_CHARACTER;
    *text += following;
    return character;
}

size_t tl_utf8_put(char *out, uint32_t character) {
    if (character < 0x80) {
        *out = (char)character;
        return 1;
    }
    unsigned following = 1U + (character >= 0x800) + (character >= 0x10000);
    out[0] = (char)(0xff80U >> following | character >> 6 * following);
    for (unsigned i = 1; i <= following; i++)
        out[i] = (char)(0x80 | (character >> 6 * (following - i) & 0x3f));
    return following + 1;
}

bool tl_is_control(uint32_t character) {
    return character < 0x20 || (character >= 0x7f && character < 0xa0) ||
           (character >= 0x2028 && character <= 0x202e) || (character >= 0x2066 && character <= 0x2069);
}

// wcwidth() would make the output depend on the locale.
size_t tl_character_width(uint32_t character) {
    static const struct {
        uint32_t first, last;
        uint8_t width;
    } ranges[] = {{0x300, 0x36f, 0},   {0x1100, 0x115f, 2}, {0x200b, 0x200f, 0},   {0x2e80, 0xa4cf, 2},
                  {0xac00, 0xd7a3, 2}, {0xf900, 0xfaff, 2}, {0xfe00, 0xfe0f, 0},   {0xfe30, 0xfe6f, 2},
                  {0xff00, 0xff60, 2}, {0xffe0, 0xffe6, 2}, {0x1f300, 0x1faff, 2}, {0x20000, 0x3fffd, 2}};
    for (size_t i = 0; i < TL_COUNT_OF(ranges) && character >= ranges[i].first; i++)
        if (character <= ranges[i].last) return ranges[i].width;
    return 1;
}

size_t tl_text_width(const char *text) {
    size_t width = 0;
    while (*text) width += tl_character_width(tl_utf8_next(&text));
    return width;
}

static int lower(char c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool tl_ends_with(const char *text, const char *suffix) {
    size_t length = strlen(text), size = strlen(suffix);
    return length >= size && memcmp(text + length - size, suffix, size) == 0;
}

bool tl_ends_with_any_case(const char *text, const char *suffix) {
    size_t length = strlen(text), size = strlen(suffix);
    if (length < size) return false;
    for (size_t i = 0; i < size; i++)
        if (lower(text[length - size + i]) != lower(suffix[i])) return false;
    return true;
}

const char *tl_base_name(const char *path) {
    const char *name = path;
    for (; *path; path++)
        if (*path == '/' || *path == '\\') name = path + 1;
    return name;
}

int tl_compare_natural(const char *a, const char *b) {
    static const char digits[] = "0123456789";
    int tie = strcmp(a, b);
    while (*a && *b) {
        if (!strchr(digits, *a) || !strchr(digits, *b)) {
            if (*a != *b) break;
            a++, b++;
            continue;
        }
        a += strspn(a, "0"), b += strspn(b, "0");
        size_t a_size = strspn(a, digits), b_size = strspn(b, digits);
        int order = a_size != b_size ? TL_COMPARE(a_size, b_size) : memcmp(a, b, a_size);
        if (order) return order;
        a += a_size, b += b_size;
    }
    return *a != *b ? TL_COMPARE((uint8_t)*a, (uint8_t)*b) : tie;
}

enum {
    LONGEST_WORD = 255
};

// The Damerau-Levenshtein distance, ignoring case.
static size_t edit_distance(const char *a, size_t a_size, const char *b, size_t b_size) {
    size_t rows[3][LONGEST_WORD + 1] = {{0}};
    for (size_t j = 0; j <= b_size; j++) rows[0][j] = j;
    for (size_t i = 1; i <= a_size; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b_size; j++) {
            size_t replaced = above[j - 1] + (lower(a[i - 1]) != lower(b[j - 1]));
            size_t added = TL_MIN(above[j], row[j - 1]) + 1;
            row[j] = TL_MIN(replaced, added);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = TL_MIN(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_size % 3][b_size];
}

void tl_nearest_offer(tl_nearest *nearest, const char *candidate) {
    size_t typed_size = strlen(nearest->typed), size = strlen(candidate);
    if (typed_size > LONGEST_WORD || size > LONGEST_WORD) return;
    size_t distance = edit_distance(nearest->typed, typed_size, candidate, size);
    size_t allowed = 1 + typed_size / 4;
    if (typed_size >= 3 && tl_starts_with(candidate, nearest->typed)) distance = TL_MIN(distance, allowed);
    if (distance > allowed || (nearest->best && distance >= nearest->distance)) return;
    nearest->best = candidate;
    nearest->distance = distance;
}

bool tl_add_string_once(tl_arena *arena, tl_string_array *strings, const char *text, size_t length) {
    TL_EACH(const char *const, known, strings) {
        if (strncmp(*known, text, length) == 0 && !(*known)[length]) return true;
    }
    const char *copy = tl_copy(arena, text, length);
    return copy && TL_PUSH(arena, strings, copy);
}
