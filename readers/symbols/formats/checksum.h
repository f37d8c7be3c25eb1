// The checksums that compilers keep of source files: MD5, SHA-1 and SHA-2, told apart by their size.
#pragma once

#include "base/cursor.h"

bool tl_is_known_checksum(tl_bytes checksum);
// Whether the file has the checksum as it is, or would with UTF-8's byte order mark before it, or with all
// its lines ending in LF or in CR LF.
bool tl_has_checksum(tl_bytes file, tl_bytes checksum);
