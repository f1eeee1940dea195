"""Run the benchmarks that BENCH names, on the cases that CASES picks."""

from __future__ import annotations

import importlib
import os
import sys

from bench import page
from project import Error

# These have tables in the manual.
WRITING = ("cpu", "reading", "accuracy", "counts", "pipeline", "times")
BENCHMARKS = (*WRITING, "gpu")
# It needs a cross compiler, so it runs only when it is named.
OPTIONAL = ("arm",)


def main() -> None:
    known = WRITING if page.is_asked() else BENCHMARKS + OPTIONAL
    names = os.environ.get("BENCH", "").split() or [n for n in known if n not in OPTIONAL]
    if unknown := [name for name in names if name not in known]:
        which = "benchmarks" + " that write" * page.is_asked()
        raise Error(f"BENCH has '{unknown[0]}'; the {which} are {', '.join(known)}")
    if page.is_asked():
        page.check()
    for name in names:
        importlib.import_module(f"bench.{name}").main(os.environ.get("CASES", "").split())


try:
    main()
except (Error, OSError) as problem:
    sys.exit(f"error: {problem}")
