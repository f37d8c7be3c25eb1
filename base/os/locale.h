// A UTF-8 locale for one thread, for libraries that convert names to the locale's character set.
#pragma once

typedef struct tl_os_locale tl_os_locale;

// NULL if the system has none. The other calls then do nothing.
tl_os_locale *tl_os_new_utf8_locale(void);
void tl_os_free_locale(tl_os_locale *locale);
// Makes it the calling thread's locale, and returns the one that it replaces.
tl_os_locale *tl_os_use_locale(tl_os_locale *locale);
