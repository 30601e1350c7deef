// An application's header, whose names and macros are those of generated code too.
#pragma once

#include "units.h"

#define v1 + +no
#define v2 + +no
#define a0 + +no
#define r0 + +no
#define result + +no
#define results + +no
#define elements + +no
#define T + +no
#define N 3

typedef int local_memory;
typedef int results0;

APP_FUNCTION unsigned app_scaled(unsigned x) { return x * APP_SCALE + N; }
