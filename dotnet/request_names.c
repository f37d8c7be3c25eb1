#include "dotnet/request_names.h"

enum {
    MOST_ROUTE_VALUES = 16,
    SHORTEST_HEXADECIMAL_ID = 16
};

typedef struct {
    tl_bytes key, value;
    size_t at; // In the path.
} route_value;

typedef struct {
    route_value items[MOST_ROUTE_VALUES];
    size_t count;
} route_values;

static bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

static bool is_word_character(char character) {
    return is_digit(character) || ((character | 0x20) >= 'a' && (character | 0x20) <= 'z') ||
           character == '_' || character & 0x80;
}

// These choose the code that runs, so each of their values is an endpoint of its own. A Razor page's starts
// with a slash, unlike the number of a page.
static bool names_the_endpoint(const route_value *value) {
    tl_bytes key = value->key;
    return tl_bytes_are(key, "controller") || tl_bytes_are(key, "action") || tl_bytes_are(key, "area") ||
           (tl_bytes_are(key, "page") && *value->value.data == '/');
}

// Steps over one "[key, value]". False at the end.
static bool read_route_value(const char **list, route_value *value) {
    const char *key = *list + 1, *comma = **list == '[' ? strstr(key, ", ") : NULL;
    if (!comma) return false;
    const char *next = strstr(comma, "],["), *end = next ? next : strrchr(comma, ']');
    if (!end) return false;
    *value = (route_value){{(const uint8_t *)key, (size_t)(comma - key)},
                           {(const uint8_t *)comma + 2, (size_t)(end - comma) - 2},
                           0};
    *list = next ? next + 2 : "";
    return true;
}

static bool is_free(const route_values *placed, size_t at, size_t size) {
    for (size_t i = 0; i < placed->count; i++)
        if (at < placed->items[i].at + placed->items[i].value.size && placed->items[i].at < at + size)
            return false;
    return true;
}

// 2 for whole segments, 1 for a word in a segment such as "7.json" or "v2", and 0 for anything else.
static int fit_at(const char *path, size_t at, size_t size) {
    char before = at ? path[at - 1] : '/', after = path[at + size];
    if (before == '/' && (after == '/' || !after)) return 2;
    bool starts_word = !is_word_character(before) || (is_digit(path[at]) && !is_digit(before));
    return starts_word && !is_word_character(after);
}

// Values come in the order of the template, so equal ones take their places from the left. A default value
// has no place in the path.
static void place(route_values *placed, const char *path, route_value value) {
    size_t size = value.value.size, length = strlen(path);
    int best = 0;
    for (size_t at = 0; size && at + size <= length && best < 2; at++) {
        if (path[at] != (char)*value.value.data || memcmp(path + at, value.value.data, size) != 0 ||
            !is_free(placed, at, size) || fit_at(path, at, size) <= best)
            continue;
        best = fit_at(path, at, size);
        value.at = at;
    }
    if (!best) return;
    size_t index = placed->count++;
    for (; index && placed->items[index - 1].at > value.at; index--)
        placed->items[index] = placed->items[index - 1];
    placed->items[index] = value;
}

bool tl_add_route_template(tl_arena *arena, tl_text *to, const char *path, const char *values) {
    route_values placed;
    placed.count = 0;
    route_value value;
    for (size_t read = 0; read < MOST_ROUTE_VALUES && read_route_value(&values, &value); read++)
        if (!names_the_endpoint(&value)) place(&placed, path, value);
    size_t done = 0;
    for (const route_value *next = placed.items; next < placed.items + placed.count; next++) {
        if (!tl_text_add(arena, to, path + done, next->at - done) || !TL_PUSH(arena, to, '{') ||
            !tl_text_add(arena, to, next->key.data, next->key.size) || !TL_PUSH(arena, to, '}'))
            return false;
        done = next->at + next->value.size;
    }
    // A route matches with and without a last slash.
    size_t rest = strlen(path + done);
    return tl_text_add(arena, to, path + done,
                       rest - (done + rest > 1 && rest && path[done + rest - 1] == '/'));
}

static bool is_id(const char *segment, size_t length) {
    return length &&
           (strspn(segment, "0123456789") >= length ||
            (length >= SHORTEST_HEXADECIMAL_ID && strspn(segment, "0123456789abcdefABCDEF-") >= length));
}

bool tl_add_path_without_ids(tl_arena *arena, tl_text *to, const char *path) {
    while (*path && *path != '?') {
        size_t length = *path == '/' ? 1 : strcspn(path, "/?");
        if (!(is_id(path, length) ? tl_text_add_string(arena, to, "{id}")
                                  : tl_text_add(arena, to, path, length)))
            return false;
        path += length;
    }
    return true;
}

// Two quotes in a row stand for one.
static const char *after_string(const char *sql) {
    while (*sql == '\'') {
        sql += 1 + strcspn(sql + 1, "'");
        sql += *sql != '\0';
    }
    return sql;
}

static const char *after_word(const char *sql) {
    for (sql++; is_word_character(*sql);) sql++;
    return sql;
}

bool tl_add_sql_without_literals(tl_arena *arena, tl_text *to, const char *sql) {
    static const char spaces[] = " \t\r\n";
    bool ok = true;
    for (sql += strspn(sql, spaces); ok && *sql;) {
        const char *start = sql;
        if (strchr(spaces, *sql)) {
            sql += strspn(sql, spaces);
            ok = !*sql || TL_PUSH(arena, to, ' ');
        } else if (*sql == '\'' || is_digit(*sql)) {
            sql = *sql == '\'' ? after_string(sql) : sql + strspn(sql, "0123456789.");
            ok = TL_PUSH(arena, to, '?');
        } else {
            sql = is_word_character(*sql) || *sql == '$' ? after_word(sql) : sql + 1;
            ok = tl_text_add(arena, to, start, (size_t)(sql - start));
        }
    }
    return ok;
}
