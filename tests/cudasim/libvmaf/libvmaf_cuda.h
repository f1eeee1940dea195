/* libvmaf.h has it all. */
#include "libvmaf.h"
