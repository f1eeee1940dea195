"""make check-patches: each patch builds, and the tests that it adds fail without it.

Each topic also passes all its tests with only the topics that it needs.
"""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable
from functools import partial

from patching import commits, mail, scratch, topics
from patching.commits import BASE, git, line
from patching.scratch import build, check_out, failures
from progress import Progress
from project import ROOT, Error, say

CODE = (".c", ".cu", ".h", ".cuh")

passed_with: dict[str, str] = {}
"""For each test of remap, the digest of the ffmpeg that it last passed with."""


def touched(commit: str, kinds: str) -> list[str]:
    options = ["-r", "--name-only", f"--diff-filter={kinds}"]
    return line(git("diff-tree", *options, f"{commit}^", commit)).split()


def earlier_failures(changed: list[str], tests: set[str]) -> str:
    """Run the tests that a patch is likeliest to break. All of them would take hours."""
    names = {path.replace("tests/ref/fate/", "fate-") for path in changed} & tests
    program = scratch.program()
    if any("remap" in path for path in changed):
        remap = {name for name in tests if name.startswith("fate-filter-remap")}
        names |= {name for name in remap if passed_with.get(name) != program}
    failed = failures(names) if names else ""
    if not failed:
        passed_with.update(dict.fromkeys(names, program))
    return failed


def is_code(path: str) -> bool:
    """Without its makefiles and lists a feature is not even built, which proves nothing."""
    if "/all" in path or "/tests/" in path or path.endswith("/version.h"):
        return False
    return path.startswith(("lib", "fftools/")) and path.endswith(CODE)


def build_new_files(commit: str) -> None:
    """Examples, and C files that only a later patch names in a makefile."""
    sources = [path.removesuffix(".c") for path in touched(commit, "A") if path.endswith(".c")]
    targets = [path for path in sources if path.startswith("doc/examples/")]
    for path in sources:
        if is_code(f"{path}.c") and not any(f"/{arch}/" in path for arch in ("aarch64", "x86")):
            (scratch.OBJECTS / path).parent.mkdir(parents=True, exist_ok=True)
            targets.append(f"{path}.o")
    if targets:
        scratch.make(*targets)


def judge(commit: str, added: set[str], tests: set[str]) -> str:
    changed = touched(commit, "AM")
    build_new_files(commit)
    if failed := earlier_failures(changed, tests - added):
        return f"WRONG: earlier tests fail: {failed}"
    # checkasm compares assembly with C, so it has nothing to fail on without the assembly.
    if any(path.startswith("tests/checkasm/") or path.endswith((".asm", ".S")) for path in changed):
        ours = {name for name in tests - scratch.stock_tests() if name.startswith("fate-checkasm-")}
        failed = failures(ours | added)
        return f"WRONG: its tests fail: {failed}" if failed else "checkasm passes"
    if not added:
        return "builds"
    start = time.monotonic()
    if failed := failures(added):
        return f"WRONG: its tests fail: {failed}"
    # Without the fix for a deadlock, its test never ends.
    patience = 20 + 5 * (time.monotonic() - start)
    product = [path for path in touched(commit, "M") if is_code(path)]
    if not product:
        return "tests pass"
    scratch.undo(commit, product)
    try:
        scratch.make("ffmpeg")
    except Error:
        return "tests pass, and do not build without it"
    return "tests fail without it" if failures(added, patience) else "WRONG: tests pass without it"


def judge_topic(topic: topics.Topic, patches: list[str]) -> str:
    wanted = [patches[n] for part in (*topic.needs, topic) for n in part.patches]
    head = wanted[-1]
    if wanted != patches[: len(wanted)]:
        commits.install_merge_driver()
        head = mail.stack(wanted, BASE, ("check-patches", "check-patches@localhost"))
        scratch.fetch(head)
    check_out(head)
    tests = build() - scratch.stock_tests()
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
    start = time.monotonic()
    try:
        verdict = progress.earlier(name) or check()
    except Error as error:
        verdict = f"WRONG: does not apply or build\n{str(error)[-1000:]}"
    right = not verdict.startswith("WRONG")
    progress.record(name, verdict if right else None)
    say(f"{name}: {verdict} ({time.monotonic() - start:.0f} s)")
    return right


def main(first: str, last: str) -> bool:
    scratch.prepare()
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
        added = tests_at[number] - tests_at[number - 1] - scratch.stock_tests()
        return judge(patches[number], added, tests_at[number])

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
