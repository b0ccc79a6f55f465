/* A prediction's advice, in words. */
#ifndef RSBG_CLI_ADVICE_H
#define RSBG_CLI_ADVICE_H

#include <rsb-gpu.h>

#include <stdio.h>

void print_advice(FILE *stream, const rsbg_record *prediction);

#endif
