/* cmocka, with the headers that it needs first. */
#ifndef RSBG_TESTSUITE_UNIT_H
#define RSBG_TESTSUITE_UNIT_H

#include <rsb-gpu.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

#define assert_ok(call) assert_int_equal(call, RSBG_OK)

#endif
