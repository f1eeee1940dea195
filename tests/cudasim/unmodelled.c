/*
 * A stand-in for each call that ffnvcodec insists on. This file is linked last, so the modelled
 * calls override theirs. Weak symbols would not be exported from a DLL.
 */

#include "sim.h"

#define SYMBOL(name)                           \
    CUresult name(void)                        \
    {                                          \
        SIM_CALL_ANYWAY;                       \
        sim_fault("the call is not modelled"); \
    }

#include SYMBOL_NAMES
