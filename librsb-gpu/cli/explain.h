/* rsbg predict --explain: the calculation behind one predicted time. */
#ifndef RSBG_CLI_EXPLAIN_H
#define RSBG_CLI_EXPLAIN_H

#include "command.h"

rsbg_status explain_prediction(const struct call *call, rsbg_error *error);

#endif
