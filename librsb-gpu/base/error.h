/* Failures travel as a status; the message is written once, where the cause is known. */
#ifndef RSBG_BASE_ERROR_H
#define RSBG_BASE_ERROR_H

#include <rsb-gpu.h>

__attribute__((format(printf, 3, 4))) void error_set(rsbg_error *error, rsbg_status status,
                                                     const char *format, ...);

/* A macro, so that compilers and analysers see which status comes back. */
#define FAIL(error, status, ...) (error_set(error, status, __VA_ARGS__), (rsbg_status)(status))

#define OUT_OF_MEMORY(error, what) FAIL(error, RSBG_ERROR_MEMORY, "out of memory for %s", what)

/* For api/, where a pointer comes from the user. */
#define REQUIRE(pointer, error)                                                                    \
    TRY((pointer) ? RSBG_OK                                                                        \
                  : FAIL(error, RSBG_ERROR_ARGUMENT, "%s: %s is NULL", __func__, #pointer))

#define TRY(call)                                                                                  \
    do {                                                                                           \
        rsbg_status status_of_call = (call);                                                       \
        if (status_of_call != RSBG_OK)                                                             \
            return status_of_call;                                                                 \
    } while (0)

#endif
