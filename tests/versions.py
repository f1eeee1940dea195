"""Compile each version of the files that grow, in the tree of its patch.

Nothing is configured or linked: the configuration is that of build/check.
"""

import functools
import os
import re

from harness import CHECK, run

KINDS = (".c", ".h", "/Makefile")
CONFIG = CHECK / "ffbuild/config.mak"
ERRORS = ["implicit-function-declaration", "implicit-int", "unused-function", "unused-variable"]

# Its recipes are only printed. They name what has a source.
RULES = """
COMPILE_NVCC = made $@
include {config} {makefile}
LISTED := $(foreach list,$(filter OBJS OBJS-%,$(.VARIABLES)),$($(list)))
LISTED := $(addprefix {library}/,$(sort $(LISTED:.ptx.o=.ptx)))
$(info listed $(LISTED))
listed: $(LISTED)
%.o: %.c ; made $@
%.o: %.S ; made $@
%.o: %.asm ; made $@
%.ptx: %.cu ; made $@
%/: ;
"""


@functools.cache
def flags():
    words = " ".join(re.findall(r"^C(?:PP)?FLAGS=(.*)", CONFIG.read_text(), re.M))
    wanted = ("-I", "-D", "-std=", "-pthread")
    chosen = [word for word in words.replace("$(SRC_PATH)", ".").split() if word.startswith(wanted)]
    return ["-I.", f"-I{CHECK}", *chosen, *(f"-Werror={name}" for name in ERRORS)]


def compile_error(source, path):
    """With clang, because gcc does not look for unused functions under -fsyntax-only."""
    internal = ["-DHAVE_AV_CONFIG_H"] if path.startswith("lib") else []
    done = run("clang -fsyntax-only", flags(), internal, [path], cwd=source, check=False)
    return done.log if done.returncode else ""


def objects_without_source(source, path):
    rules = source.with_name("rules.mak")
    rules.write_text(RULES.format(config=CONFIG, makefile=path, library=path.partition("/")[0]))
    done = run("make -nkr SRC_PATH=. listed -f", rules, cwd=source, check=False)
    output = done.stdout.decode()
    listed = re.search(r"^listed (.*)", output, re.M)
    if not listed:
        return done.log
    missing = set(listed[1].split()) - set(re.findall(r"^made (\S+)", output, re.M))
    return f"there is no source for {' '.join(sorted(missing))}" if missing else ""


def included_by(source, path):
    """A name may be relative to the file or to the top of the tree."""
    names = re.findall(r'^# *include "(.+?)"', (source / path).read_text(errors="replace"), re.M)
    return {*names, *(os.path.normpath(f"{os.path.dirname(path)}/{name}") for name in names)}


def with_includers(includes, paths):
    """Add the files that include one of these, directly or not."""
    while more := {path for path in includes if includes[path] & paths} - paths:
        paths = paths | more
    return paths


def faults(tree, growing, scratch):
    """What is wrong after each patch of a repository, as a list of messages.

    A C file is compiled when a growing header that it names gains lines. It is also compiled when
    it is added or changed, if it grows or depends on a header that does.
    """
    if not growing:
        return []
    source = scratch / "source"
    source.mkdir()

    def git(*parts):
        # With an index and a work tree of its own, this leaves the repository as it is.
        where = {"GIT_DIR": tree / ".git", "GIT_WORK_TREE": source}
        return run("git", *parts, GIT_INDEX_FILE=scratch / "index", **where).stdout.decode()

    found, includes = [], {}
    log = git("log --reverse --name-only --diff-filter=AM --format=%x00%H%n%s upstream..HEAD")
    entries = [entry.split("\n", 2) for entry in log.split("\0")[1:]]
    start = next(n for n, (_, _, paths) in enumerate(entries) if growing & set(paths.split()))
    for commit, subject, paths in entries[start:]:
        changed = {path for path in paths.split() if path.endswith(KINDS)}
        if not changed:
            continue
        git("read-tree -u --reset", commit)
        includes |= {path: included_by(source, path) for path in changed}

        wanted = changed & with_includers(includes, growing)
        wanted |= {path for path in includes if includes[path] & changed & growing}
        for path in sorted(wanted):
            if path.endswith(".c") and (error := compile_error(source, path)):
                found.append(f"{subject}: {path} does not compile:\n{error}")
            if path.endswith("/Makefile") and (error := objects_without_source(source, path)):
                found.append(f"{subject}: {path}: {error}")
    return found
