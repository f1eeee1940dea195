# Read after FFmpeg's Makefile, in build/check.

CELLS      := $(dir $(lastword $(MAKEFILE_LIST)))
CELLS_OBJS := $(patsubst $(CELLS)%.c,tests/cells-%.o,$(wildcard $(CELLS)*.c))

tests/cells-%.o: $(CELLS)%.c
	$(CC) $(CPPFLAGS) $(CFLAGS) -Werror -MMD -MP -c -o $@ $<

tests/cells: $(CELLS_OBJS) $(CUDA_TESTUTILS) $(FF_DEP_LIBS)
	$(LD) $(LDFLAGS) $(LDEXEFLAGS) $(LD_O) $(filter %.o,$^) $(FF_EXTRALIBS) -lEGL -lGLESv2

-include $(CELLS_OBJS:.o=.d)
