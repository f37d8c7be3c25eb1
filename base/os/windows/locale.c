// The C library has no UTF-8 locale. libarchive is told that it does: see packaging/platforms/windows_main.c.
#include "base/os/locale.h"

#include <stddef.h>

tl_os_locale *tl_os_new_utf8_locale(void) {
    return NULL;
}

void tl_os_free_locale(tl_os_locale *locale) {
    (void)locale;
}

tl_os_locale *tl_os_use_locale(tl_os_locale *locale) {
    return locale;
}
