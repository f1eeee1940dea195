# Included by the builds that are only for remap's tests, which spend next to no time in these.
# Inline assembly for 32-bit x86 needs the register that a frame pointer would take.

UNHURRIED := fftools/%.o libavcodec/%.o libavutil/%.o libswscale/%.o tests/checkasm/%.o
$(UNHURRIED): CFLAGS += -O0 -fomit-frame-pointer
