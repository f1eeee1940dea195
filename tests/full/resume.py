"""A plugin for pytest. With RESUME=1 it leaves out the steps that have passed."""

from progress import Progress


class Resume:
    def __init__(self, config):
        self.progress = Progress(config.rootpath, "passed-steps")
        self.outcomes = {}
        self.finished = []

    def pytest_collection_modifyitems(self, config, items):
        """A step runs whole or not at all, since its tests may build on each other."""
        unfinished = {item.path for item in items if not self.progress.earlier(item.nodeid)}
        self.finished = [item for item in items if item.path not in unfinished]
        config.hook.pytest_deselected(items=self.finished)
        items[:] = [item for item in items if item.path in unfinished]

    def pytest_runtest_logreport(self, report):
        outcomes = self.outcomes.setdefault(report.nodeid, set())
        outcomes.add(report.outcome)
        if report.when == "teardown":
            self.progress.record(report.nodeid, "passed" if outcomes == {"passed"} else None)

    def pytest_sessionfinish(self, session):
        if self.finished and not session.items:
            session.exitstatus = 0

    def pytest_terminal_summary(self, terminalreporter):
        if self.finished:
            terminalreporter.line(f"{len(self.finished)} tests had passed in an earlier run")


def pytest_configure(config):
    config.pluginmanager.register(Resume(config))
