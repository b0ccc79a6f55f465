/* The real kernels, under a suffix that automake gives to the host's compiler. Optimising their 300
 * instances would take longer than running the tests. */
#ifndef __clang__
#pragma GCC optimize("O0")
#endif
#include "gpu/module/kernels.cu" /* NOLINT(bugprone-suspicious-include) */
