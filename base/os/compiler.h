// What differs between compilers.
#pragma once

// MinGW would check the format against Microsoft's printf, although it links its own.
#ifdef __MINGW32__
#define TL_PRINTF(text, first) __attribute__((format(gnu_printf, text, first)))
#else
#define TL_PRINTF(text, first) __attribute__((format(printf, text, first)))
#endif
