/* cmocka, with the headers that it needs first. */
#ifndef RSBG_TESTSUITE_UNIT_H
#define RSBG_TESTSUITE_UNIT_H

#include <rsb-gpu.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#define CMOCKA_DISABLE_DEPRECTATION_WARNINGS /* sic. What cmocka 2 prefers, cmocka 1 lacks */
#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

/* The analyzer cannot see that a failed assertion ends the test. */
#ifdef __clang_analyzer__
#define assert_ok(call) ((call) == RSBG_OK ? (void)0 : __builtin_trap())
#else
#define assert_ok(call) assert_int_equal(call, RSBG_OK)
#endif

#endif
