// errno.h, with the values that some systems lack.
#pragma once

#include <errno.h>

#ifndef EDQUOT
#define EDQUOT (-1)
#endif
