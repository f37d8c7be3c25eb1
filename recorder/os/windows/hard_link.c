#include "recorder/flight/hard_link.h"

#include "base/os/windows/win32.h"

#include <stdlib.h>

bool tl_link_file(const char *from, const char *to) {
    wchar_t *existing = tl_wide_path(from), *added = tl_wide_path(to);
    bool ok = existing && added && tl_check_call(CreateHardLinkW(added, existing, NULL));
    free(existing);
    free(added);
    return ok;
}
