// The best-first search by itself, for a host that has the rules and the network, such as Python.

#include "platform.h"

enum { SEATS = 8 };

#include "best_first.c"
#include "processor.c"
