// libarchive drops the names in a zip that it cannot convert to the locale's character set, and a bare
// container has no UTF-8 locale to choose. The static binary is linked so that libarchive asks here.
#include <langinfo.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
char *__real_nl_langinfo(nl_item item);

char *__wrap_nl_langinfo(nl_item item) {
    return item == CODESET ? "UTF-8" : __real_nl_langinfo(item);
}
// NOLINTEND(bugprone-reserved-identifier)
