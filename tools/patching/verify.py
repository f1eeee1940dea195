"""make check-patches: each patch builds, and the tests that it adds fail without it.

Each topic also passes all its tests with only the topics that it needs.
"""

from __future__ import annotations

import os
import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import partial

from building import builds
from patching import commits, mail, topics
from patching.commits import BASE, git, line
from progress import Progress
from project import BUILD, ROOT, TREE, Error, run, say

FOLDER = BUILD / "verify"
SOURCE, OBJECTS = FOLDER / "source", FOLDER / "objects"
CLIPS = ("cuda-h264.mp4", "cuda-hevc10.mp4", "cuda-resizing.h264")
MESA = BUILD / f"testbed/mesa/usr/lib/{platform.machine()}-linux-gnu"
ENVIRONMENT = {
    **os.environ,
    "LD_LIBRARY_PATH": f"{BUILD}/cudasim:{MESA}",
    "CUDASIM_VIDEO": ":".join(f"{FOLDER}/{clip}.index" for clip in CLIPS),
    "LSAN_OPTIONS": f"suppressions={ROOT}/tests/lsan-suppressions.txt",
}
CODE = (".c", ".cu", ".h", ".cuh")
MAKE = ["make", "-s", f"-j{os.cpu_count()}"]


def prepare() -> None:
    if not SOURCE.exists():
        run("git", "clone", "-q", TREE, SOURCE)
    git("fetch", "-q", TREE, "HEAD", cwd=SOURCE)
    (OBJECTS / "tests/data").mkdir(parents=True, exist_ok=True)
    for clip in CLIPS:
        copy = shutil.copy(BUILD / "check/tests/data" / clip, OBJECTS / "tests/data")
        run(BUILD / "cudasim/cudasim-index", copy, FOLDER / f"{clip}.index")


def check_out(commit: str) -> None:
    """A version bump cannot break a build, but nearly every file would be compiled again."""
    times = {path: path.stat().st_mtime_ns for path in SOURCE.glob("lib*/version.h")}
    git("checkout", "-qf", commit, cwd=SOURCE)
    for path, time in times.items():
        os.utime(path, ns=(time, time))


def touched(commit: str, kinds: str) -> list[str]:
    options = ["-r", "--name-only", f"--diff-filter={kinds}"]
    return line(git("diff-tree", *options, f"{commit}^", commit)).split()


def known_flags() -> list[str]:
    """The check build's flags, less those that only a later patch adds."""
    known = run(SOURCE / "configure", "--help").decode().split()
    later = set(run(TREE / "configure", "--help").decode().split()) - set(known)
    return [
        flag
        for flag in builds.PRESETS["check"]
        if not {flag, flag.replace("--enable-", "--disable-")} & later
    ]


def build() -> set[str]:
    """Build what is checked out. Return its tests."""
    record = OBJECTS / builds.FLAGS_FILE
    if not record.exists() or (SOURCE / "configure").stat().st_mtime > record.stat().st_mtime:
        builds.run_configure(OBJECTS, known_flags(), SOURCE)
    run(*MAKE, "-C", OBJECTS, "ffmpeg")
    names = run(*MAKE, "-C", OBJECTS, "fate-list").decode().split()
    ours = ("fate-cuda-", "fate-filter-remap", "fate-checkasm-vf_remap")
    return {name for name in names if name.startswith(ours)}


def failures(names: set[str]) -> str:
    """Run tests. Name those that fail, or else what kept them from running."""
    command = [*MAKE, "-k", "-C", str(OBJECTS), *names]
    done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, errors="replace")
    if not done.returncode:
        return ""
    return " ".join(re.findall(r"^Test (\S+) failed", done.stdout, re.M)) or done.stderr[-1000:]


def endangered(changed: list[str], tests: set[str]) -> set[str]:
    """The tests that a patch is likeliest to break. All of them would take hours."""
    names = {path.replace("tests/ref/fate/", "fate-") for path in changed}
    if any("remap" in path for path in changed):
        names |= {name for name in tests if name.startswith("fate-filter-remap")}
    return names & tests


def is_code(path: str) -> bool:
    """Without its makefiles and lists a feature is not even built, which proves nothing."""
    if "/all" in path or path.endswith("/version.h"):
        return False
    return path.startswith("lib") and path.endswith(CODE)


def judge(commit: str, added: set[str], tests: set[str]) -> str:
    changed = touched(commit, "AM")
    if (earlier := endangered(changed, tests - added)) and (failed := failures(earlier)):
        return f"WRONG: earlier tests fail: {failed}"
    for path in touched(commit, "A"):
        if path.startswith("doc/examples/") and path.endswith(".c"):
            run(*MAKE, "-C", OBJECTS, path.removesuffix(".c"))
    # checkasm compares assembly with C, so it has nothing to fail on without the assembly.
    if any(path.startswith("tests/checkasm/") or path.endswith((".asm", ".S")) for path in changed):
        failed = failures({name for name in tests if name.startswith("fate-checkasm-")} | added)
        return f"WRONG: its tests fail: {failed}" if failed else "checkasm passes"
    if not added:
        return "builds"
    if failed := failures(added):
        return f"WRONG: its tests fail: {failed}"
    product = [path for path in touched(commit, "M") if is_code(path)]
    if not product:
        return "tests pass"
    git("checkout", "-q", f"{commit}^", "--", *product, cwd=SOURCE)
    try:
        build()
    except Error:
        return "tests pass, and do not build without it"
    return "tests fail without it" if failures(added) else "WRONG: tests pass without it"


def judge_topic(topic: topics.Topic, patches: list[str]) -> str:
    wanted = [patches[n] for part in (*topic.needs, topic) for n in part.patches]
    head = wanted[-1]
    if wanted != patches[: len(wanted)]:
        commits.install_merge_driver()
        head = mail.stack(wanted, BASE, ("check-patches", "check-patches@localhost"))
        git("fetch", "-q", TREE, head, cwd=SOURCE)
    check_out(head)
    tests = build()
    if not tests:
        return "builds, and has no tests"
    failed = failures(tests)
    return f"WRONG: tests fail: {failed}" if failed else f"{len(tests)} tests pass"


def find(subjects: list[str], words: str) -> int:
    for number, subject in enumerate(subjects):
        if words in subject:
            return number
    raise Error(f"no patch has '{words}' in its subject")


def report(progress: Progress, name: str, check: Callable[[], str]) -> bool:
    """Run a check, unless it has passed already, and print its verdict. Return if it passed."""
    try:
        verdict = progress.earlier(name) or check()
    except Error as error:
        verdict = f"WRONG: does not apply or build\n{str(error)[-1000:]}"
    right = not verdict.startswith("WRONG")
    progress.record(name, verdict if right else None)
    say(f"{name}: {verdict}")
    return right


def main(first: str, last: str) -> bool:
    prepare()
    patches = line(git("rev-list", "--reverse", f"{BASE}..HEAD")).split()
    subjects = [line(git("log", "-1", "--format=%s", commit)) for commit in patches]
    start, end = find(subjects, first), find(subjects, last) + 1 if last else len(patches)
    topic_ending_at = {topic.patches[-1]: topic for topic in topics.read(subjects)}
    progress = Progress(ROOT, "passed-patches")
    tests_at: dict[int, set[str]] = {-1: set()}

    def judge_patch(number: int) -> str:
        if number - 1 not in tests_at:
            check_out(patches[number - 1])
            tests_at[number - 1] = build()
        check_out(patches[number])
        tests_at[number] = build()
        return judge(patches[number], tests_at[number] - tests_at[number - 1], tests_at[number])

    results = []
    for number in range(start, end):
        name = f"{number + 1:3} {subjects[number]}"
        results.append(report(progress, name, partial(judge_patch, number)))
        if topic := topic_ending_at.get(number):
            name = f"    the topic {topic.name}, on only what it needs"
            results.append(report(progress, name, partial(judge_topic, topic, patches)))
    return all(results)


if __name__ == "__main__":
    try:
        sys.exit(not main(os.environ.get("FROM", ""), os.environ.get("TO", "")))
    except (Error, OSError) as problem:
        sys.exit(f"error: {problem}")
