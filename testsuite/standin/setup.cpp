/* The real stages of a set-up, under a suffix that automake gives to the host's compiler. */
#include "gpu/module/setup.cu" /* NOLINT(bugprone-suspicious-include) */
