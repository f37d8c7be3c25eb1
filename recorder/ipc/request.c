#include "recorder/ipc/request.h"

#include "base/os/strings.h"
#include "base/output.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

enum {
    COLLECT_TRACING_2 = 0x0203,
    COLLECT_TRACING_4 = 0x0205, // From .NET 9: chooses what the rundown holds.
    COLLECT_TRACING_5 = 0x0206, // From .NET 10: leaves events out by id.
    STREAMING_SESSION = 0,
    NETTRACE_FORMAT = 1,
    FIELDS_BEFORE_ARGUMENTS = 3
};

#define RUNDOWN_ALL_KEYWORDS 0x80020139U
#define RUNDOWN_MODULE_KEYWORDS 0x80000108U

bool tl_add_provider(tl_arena *arena, tl_provider_array *providers, tl_provider_config provider) {
    TL_EACH(tl_provider_config, known, providers) {
        if (tl_compare_any_case(known->name, provider.name) != 0) continue;
        if (known->arguments && provider.arguments)
            return TL_FAIL(arena->diag, provider_arguments_twice, provider.name);
        known->keywords |= provider.keywords;
        known->level = known->level && provider.level ? TL_MAX(known->level, provider.level) : 0; // 0 is all.
        known->unwanted = NULL;
        if (provider.arguments) known->arguments = provider.arguments;
        return true;
    }
    return TL_PUSH(arena, providers, provider);
}

static bool parse_keywords(const char *text, uint64_t *keywords) {
    if (!text || !*text) return true;
    char *end = NULL;
    errno = 0;
    *keywords = strtoull(text, &end, 16);
    return !*end && !errno && !strpbrk(text, "+- ");
}

static bool parse_level(const char *text, uint32_t *level) {
    static const char *const names[] = {"LogAlways", "Critical",      "Error",
                                        "Warning",   "Informational", "Verbose"};
    if (!text || !*text) return true;
    for (*level = 0; *level < TL_COUNT_OF(names); ++*level)
        if (tl_compare_any_case(text, names[*level]) == 0) return true;
    unsigned long number = strtoul(text, NULL, 10);
    *level = (uint32_t)TL_MIN(number, TL_LEVEL_VERBOSE);
    return !text[strspn(text, "0123456789")];
}

// Steps over up to `most` digits. TL_NONE if there are fewer than `least`.
static uint32_t read_digits(const char **text, int base, size_t least, size_t most) {
    char digits[8] = {0};
    size_t count = strspn(*text, base == 8 ? "01234567" : "0123456789abcdefABCDEF");
    count = TL_MIN(count, most);
    memcpy(digits, *text, count);
    *text += count;
    return count < least ? TL_NONE : (uint32_t)strtoul(digits, NULL, base);
}

// What follows a backslash, as .NET's Regex.Unescape() reads it. TL_NONE if it is no escape.
static uint32_t read_escape(const char **text) {
    static const char letters[] = "abefnrtv", controls[] = "\a\b\x1b\f\n\r\t\v";
    char first = **text;
    if (!first) return TL_NONE;
    if (first >= '0' && first <= '7') return read_digits(text, 8, 1, 3) & UINT8_MAX;
    uint32_t character = tl_utf8_next(text);
    if (first == 'x') return read_digits(text, 16, 2, 2);
    if (first == 'u') return read_digits(text, 16, 4, 4);
    if (first == 'c') return isalpha((unsigned char)**text) ? *(*text)++ & 0x1f : TL_NONE;
    if (strchr(letters, first)) return (uint32_t)controls[strchr(letters, first) - letters];
    return isalnum((unsigned char)first) || first == '_' ? TL_NONE : character;
}

// In place, since no escape is shorter than what it stands for. A zero would end the text.
static bool unescape(char *text) {
    char *to = text;
    for (const char *at = text; *at;) {
        if ((*to = *at++) != '\\') {
            to++;
            continue;
        }
        uint32_t character = read_escape(&at);
        if (!character || character == TL_NONE) return false;
        to += tl_utf8_put(to, character == 0xfffd ? '?' : character);
    }
    *to = '\0';
    return true;
}

static bool parse_provider(tl_arena *arena, char *text, tl_provider_array *providers) {
    const char *fields[FIELDS_BEFORE_ARGUMENTS];
    text += strspn(text, " ");
    for (size_t i = 0; i < FIELDS_BEFORE_ARGUMENTS; i++) fields[i] = tl_cut_field(&text, ":");
    tl_provider_config provider = {
        .name = fields[0], .level = TL_LEVEL_INFORMATIONAL, .arguments = text && *text ? text : NULL};
    const char *problem = NULL;
    if (!*provider.name)
        problem = "a provider has no name";
    else if (!parse_keywords(fields[1], &provider.keywords))
        problem = "keywords are a 64-bit hexadecimal number";
    else if (!parse_level(fields[2], &provider.level))
        problem = "a level is 0 to 5, or a name such as Verbose";
    else if (provider.arguments && !unescape(text))
        problem = "a backslash starts an escape such as \\n, so write \\\\ for one";
    else if (provider.arguments && !strchr(provider.arguments, '='))
        problem = "arguments are key=value pairs";
    if (!problem) return tl_add_provider(arena, providers, provider);
    return TL_FAIL(arena->diag, provider_malformed, provider.name, problem);
}

bool tl_parse_providers(tl_arena *arena, const char *text, tl_provider_array *providers) {
    for (bool more = true; more;) {
        size_t length = 0;
        for (bool quoted = false; text[length] && (quoted || text[length] != ','); length++)
            quoted ^= text[length] == '"';
        char *one = tl_copy(arena, text, length);
        if (!one || !parse_provider(arena, one, providers)) return false;
        more = text[length] != '\0';
        text += length + 1;
    }
    return true;
}

void tl_put_ipc_header(uint8_t *message, tl_ipc_command command, uint16_t size) {
    const uint8_t rest[] = {
        (uint8_t)size, (uint8_t)(size >> 8), (uint8_t)(command >> 8), (uint8_t)command, 0, 0};
    memcpy(message, TL_IPC_MAGIC, sizeof TL_IPC_MAGIC);
    memcpy(message + sizeof TL_IPC_MAGIC, rest, sizeof rest);
}

// The low `size` bytes of the value.
static void put(tl_output *out, uint64_t value, size_t size) {
    tl_write(out, &value, size);
}

// A count of UTF-16 units, the terminator among them, and the units; or a count of 0.
static void put_string(tl_output *out, const char *text) {
    size_t units = 0;
    for (const char *at = text; at && *at;) units += tl_utf8_next(&at) > UINT16_MAX ? 2U : 1U;
    put(out, units ? units + 1 : 0, 4);
    if (!units) return;
    while (*text) {
        uint32_t character = tl_utf8_next(&text);
        if (character > UINT16_MAX) put(out, 0xd800 + ((character - 0x10000) >> 10), 2);
        put(out, character > UINT16_MAX ? 0xdc00 + (character & 0x3ff) : character, 2);
    }
    put(out, 0, 2);
}

static void put_provider(tl_output *out, const tl_provider_config *provider, bool with_filter) {
    put(out, provider->keywords, 8);
    put(out, provider->level, 4);
    put_string(out, provider->name);
    put_string(out, provider->arguments);
    if (!with_filter) return;
    size_t count = 0;
    while (provider->unwanted && provider->unwanted[count]) count++;
    put(out, false, 1); // The ids are the ones to leave out.
    put(out, count, 4);
    tl_write(out, provider->unwanted, count * sizeof *provider->unwanted);
}

static bool is_valid(const tl_session_config *config) {
    for (size_t i = 0; i < config->provider_count; i++)
        if (!*config->providers[i].name || config->providers[i].level > TL_LEVEL_VERBOSE) return false;
    return config->provider_count && config->buffer_mb && config->buffer_mb <= TL_LARGEST_BUFFER_MB;
}

bool tl_encode_session_request(tl_arena *arena, const tl_session_config *config, unsigned major,
                               tl_bytes *request) {
    static const uint64_t rundown_keywords[] = {0, RUNDOWN_MODULE_KEYWORDS, RUNDOWN_ALL_KEYWORDS};
    if (!is_valid(config))
        return tl_fail(arena->diag, TL_ERROR_USAGE,
                       "a session needs named providers and a buffer of 1 to %d MB.", TL_LARGEST_BUFFER_MB);
    unsigned command = major >= 10 ? COLLECT_TRACING_5 : major == 9 ? COLLECT_TRACING_4 : COLLECT_TRACING_2;
    tl_byte_array bytes = {0};
    tl_output *out = tl_output_to_memory(arena, &bytes);
    if (!out) return false;
    tl_write_repeated(out, " ", TL_IPC_HEADER_SIZE);
    if (command == COLLECT_TRACING_5) put(out, STREAMING_SESSION, 4);
    put(out, config->buffer_mb, 4);
    put(out, NETTRACE_FORMAT, 4);
    if (command != COLLECT_TRACING_2) put(out, rundown_keywords[config->rundown], 8);
    // The older form asks here for a rundown, the newer ones for stacks.
    put(out, command == COLLECT_TRACING_2 ? config->rundown != TL_RUNDOWN_NONE : !config->without_stacks, 1);
    put(out, config->provider_count, 4);
    for (size_t i = 0; i < config->provider_count; i++)
        put_provider(out, &config->providers[i], command == COLLECT_TRACING_5);
    if (!tl_output_close(out)) return false;
    if (bytes.count > UINT16_MAX) return TL_FAIL(arena->diag, providers_too_long, bytes.count);
    tl_put_ipc_header(bytes.items, (tl_ipc_command)command, (uint16_t)bytes.count);
    *request = (tl_bytes){bytes.items, bytes.count};
    return true;
}
