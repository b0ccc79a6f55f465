#include "cpu/encodings/encoding.h"

#define ROW(name, ...) &name##_encoding.encoding,
#define OTHER_ROW(name) ROW(name, )

const struct encoding *const cpu_encodings[] = {CPU_ENCODINGS(ROW, OTHER_ROW) NULL};
