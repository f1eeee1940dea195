/* A stand-in for each call that ffnvcodec insists on. The modelled ones override theirs. */

#include "sim.h"

#define SYMBOL(name)                          \
    __attribute__((weak)) CUresult name(void) \
    {                                         \
        SIM_CALL_ANYWAY;                      \
        sim_fault("the call is not modelled"); \
    }

#include SYMBOL_NAMES
