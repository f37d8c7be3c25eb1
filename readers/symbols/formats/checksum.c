#include "readers/symbols/formats/checksum.h"

#include "base/array.h"
#include "base/encoding.h"

#include <nettle/md5.h>
#include <nettle/nettle-meta.h>
#include <nettle/sha1.h>
#include <nettle/sha2.h>

static const struct nettle_hash *algorithm_of(tl_bytes checksum) {
    const struct nettle_hash *known[] = {&nettle_md5, &nettle_sha1, &nettle_sha256, &nettle_sha384,
                                         &nettle_sha512};
    for (size_t i = 0; i < TL_COUNT_OF(known); i++)
        if (known[i]->digest_size == checksum.size) return known[i];
    return NULL;
}

bool tl_is_known_checksum(tl_bytes checksum) {
    return algorithm_of(checksum) != NULL;
}

// The checksum is taken of `mark` and then the file. A NULL `line_end` leaves the lines as they are.
static bool matches(const struct nettle_hash *algorithm, const char *mark, tl_bytes file,
                    const char *line_end, tl_bytes checksum) {
    union {
        struct md5_ctx md5;
        struct sha1_ctx sha1;
        struct sha256_ctx sha256;
        struct sha512_ctx sha512;
    } state;
    algorithm->init(&state);
    algorithm->update(&state, strlen(mark), (const uint8_t *)mark);
    tl_cursor rest = tl_cursor_of(file.data, file.size);
    for (const uint8_t *end; line_end && (end = memchr(rest.at, '\n', tl_left(&rest))); rest.at = end + 1) {
        algorithm->update(&state, (size_t)(end - rest.at) - (end > rest.at && end[-1] == '\r'), rest.at);
        algorithm->update(&state, strlen(line_end), (const uint8_t *)line_end);
    }
    algorithm->update(&state, tl_left(&rest), rest.at);
    uint8_t digest[SHA512_DIGEST_SIZE];
    algorithm->digest(&state, checksum.size, digest);
    return memcmp(digest, checksum.data, checksum.size) == 0;
}

static bool matches_with_any_line_end(const struct nettle_hash *algorithm, const char *mark, tl_bytes text,
                                      tl_bytes checksum) {
    return matches(algorithm, mark, text, NULL, checksum) || matches(algorithm, mark, text, "\n", checksum) ||
           matches(algorithm, mark, text, "\r\n", checksum);
}

bool tl_has_checksum(tl_bytes file, tl_bytes checksum) {
    const struct nettle_hash *algorithm = algorithm_of(checksum);
    return algorithm && (matches_with_any_line_end(algorithm, "", file, checksum) ||
                         matches_with_any_line_end(algorithm, TL_UTF8_MARK, file, checksum));
}
