#include "readers/input/process_samples.h"

#include "base/os/strings.h"

#include <stddef.h>

enum {
    LONGEST_LINE = 4096,
    MOST_COLUMNS = 64,
    MOST_SAMPLES = 3000 * 1000, // Over a month of recording. A small archive can hold far more lines.
    MOST_DIGITS = 18            // So that sums and differences of a few values fit.
};

#define COLUMN(name) {#name, offsetof(tl_process_sample, name)},
static const struct {
    const char *name;
    size_t offset;
} columns[] = {TL_PROCESS_COLUMNS(COLUMN)};

// For each of the file's columns, the index in `columns`; TL_NONE for one of a later version.
typedef struct {
    uint32_t known[MOST_COLUMNS];
    size_t count;
} layout;

// False at the end. A last line without its ending is still being written, and is left out.
static bool read_line(tl_stream *stream, tl_cursor *line) {
    size_t size = TL_MIN(tl_stream_fill(stream, LONGEST_LINE), LONGEST_LINE);
    const uint8_t *end = size ? memchr(stream->at, '\n', size) : NULL;
    if (!end) return false;
    *line = tl_cursor_of(stream->at, (size_t)(end - stream->at) - (end > stream->at && end[-1] == '\r'));
    stream->at = end + 1;
    return true;
}

// The line fails once its last field has been taken.
static tl_bytes take_field(tl_cursor *line) {
    const uint8_t *comma = memchr(line->at, ',', tl_left(line));
    tl_bytes field = {line->at, comma ? (size_t)(comma - line->at) : tl_left(line)};
    tl_take(line, field.size + 1);
    return field;
}

static layout read_header(tl_cursor line) {
    layout found = {0};
    for (; !line.failed && found.count < MOST_COLUMNS; found.count++) {
        tl_bytes name = take_field(&line);
        found.known[found.count] = TL_NONE;
        for (uint32_t i = 0; i < TL_COUNT_OF(columns); i++)
            if (tl_bytes_are(name, columns[i].name)) found.known[found.count] = i;
    }
    return found;
}

static bool parse_number(tl_bytes field, int64_t *number) {
    *number = field.size ? 0 : -1;
    for (size_t i = 0; i < field.size; i++) {
        if (i == MOST_DIGITS || field.data[i] < '0' || field.data[i] > '9') return false;
        *number = *number * 10 + (field.data[i] - '0');
    }
    return true;
}

static bool parse_sample(const layout *file, tl_cursor line, tl_process_sample *sample) {
    memset(sample, 0xff, sizeof *sample); // Every member is -1.
    for (size_t i = 0; i < file->count; i++) {
        if (line.failed) return false;
        tl_bytes field = take_field(&line);
        int64_t number = 0;
        if (file->known[i] == TL_NONE) continue;
        if (!parse_number(field, &number)) return false;
        memcpy((char *)sample + columns[file->known[i]].offset, &number, sizeof number);
    }
    return sample->clock_ns >= 0;
}

// Several recorders may have added to the file.
static int compare_samples(const void *left, const void *right) {
    int order = tl_compare_i64(left, right); // By the first member.
    return order ? order : memcmp(left, right, sizeof(tl_process_sample));
}

bool tl_read_process_samples(tl_arena *arena, tl_stream *stream, tl_process_samples *samples) {
    tl_cursor line;
    if (!read_line(stream, &line) ||
        !tl_find_bytes(line.at, tl_left(&line), columns[0].name, strlen(columns[0].name)))
        return tl_ok(arena->diag);
    if (memcmp(line.at, "\xef\xbb\xbf", 3) == 0) tl_take(&line, 3); // A byte order mark.
    layout file = read_header(line);
    size_t damaged = 0;
    while (read_line(stream, &line)) {
        tl_process_sample sample;
        if (samples->count == MOST_SAMPLES || !parse_sample(&file, line, &sample))
            damaged++;
        else if (!TL_PUSH(arena, samples, sample))
            return false;
    }
    damaged += tl_stream_fill(stream, LONGEST_LINE) >= LONGEST_LINE;
    TL_SORT(samples, compare_samples);
    return tl_ok(arena->diag) &&
           (!damaged || TL_DAMAGE(arena->diag, process_samples_damaged, stream->name, damaged));
}
