// The engine for a game that has no kernel. Its rules are in Python or in a user's file of C.

#include "platform.h"

enum { SEATS = 8 };

#include "best_first.c"
#include "forward.c"
#include "processor.c"
#include "simulator.c"
// This one needs all the others.
#include "hosting.c"
