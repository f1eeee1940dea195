"""A plugin for pytest. With RESUME=1 it leaves out the steps that have passed.

Since a run is long, it also shows a failure at once, and at the end how long each step has taken.
"""

import hashlib
from collections import Counter

from progress import Progress


class Resume:
    def __init__(self, config):
        self.progress = Progress(config.rootpath, "passed-steps")
        self.config = config
        self.digests = {}
        self.outcomes = {}
        self.seconds = Counter()
        self.finished = []

    def pytest_collection_modifyitems(self, config, items):
        """A step runs whole or not at all, since its tests may build on each other."""
        unfinished = set()
        for item in items:
            self.digests[item.nodeid] = hashlib.sha256(item.path.read_bytes()).hexdigest()
            if self.progress.earlier(item.nodeid) != self.digests[item.nodeid]:
                unfinished.add(item.path)
        self.finished = [item for item in items if item.path not in unfinished]
        config.hook.pytest_deselected(items=self.finished)
        items[:] = [item for item in items if item.path in unfinished]

    def pytest_runtest_logreport(self, report):
        outcomes = self.outcomes.setdefault(report.nodeid, set())
        outcomes.add(report.outcome)
        self.seconds[report.fspath] += report.duration
        if report.failed:
            self.config.get_terminal_writer().line(f"\n{report.longreprtext}")
        if report.when == "teardown":
            verdict = self.digests[report.nodeid] if outcomes == {"passed"} else None
            self.progress.record(report.nodeid, verdict)

    def pytest_sessionfinish(self, session):
        if self.finished and not session.items:
            session.exitstatus = 0

    def pytest_terminal_summary(self, terminalreporter):
        for step, seconds in self.seconds.items():
            terminalreporter.line(f"{seconds / 60:5.1f} minutes: {step}")
        if self.finished:
            terminalreporter.line(f"{len(self.finished)} tests had passed in an earlier run")


def pytest_configure(config):
    config.pluginmanager.register(Resume(config))
