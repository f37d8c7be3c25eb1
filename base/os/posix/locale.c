#include "base/os/locale.h"

#include <locale.h>

#ifdef __APPLE__
#include <xlocale.h>
#define UTF8_LOCALE "UTF-8"
#else
#define UTF8_LOCALE "C.UTF-8"
#endif

tl_os_locale *tl_os_new_utf8_locale(void) {
    return (tl_os_locale *)newlocale(LC_CTYPE_MASK, UTF8_LOCALE, (locale_t)0);
}

void tl_os_free_locale(tl_os_locale *locale) {
    if (locale) freelocale((locale_t)locale);
}

tl_os_locale *tl_os_use_locale(tl_os_locale *locale) {
    return (tl_os_locale *)uselocale((locale_t)locale);
}
