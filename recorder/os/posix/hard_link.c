#include "recorder/flight/hard_link.h"

#include <unistd.h>

bool tl_link_file(const char *from, const char *to) {
    return link(from, to) == 0;
}
