"""The pytest plugin that logs results for the lead. PYTEST_DONT_REWRITE"""
import os
import re

import pytest
from _pytest.reports import CollectReport

import lead_probe as probe


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config, args):
    if os.environ.get("LEAD_TESTS_LENIENT") == "true":
        present = [arg for arg in args if not names_absent_test(arg)]
        if any(".py" in arg for arg in present):
            args[:] = present
    if not {"--version", "-V", "--help", "-h"}.intersection(args):
        recorder = Recorder()
        early_config.pluginmanager.register(recorder, "lead-recorder")
        early_config.add_cleanup(recorder.finish)


def names_absent_test(arg):
    file, *names = arg.partition("[")[0].split("::")
    if not names or not os.path.isfile(file):
        return False
    with open(file, errors="replace") as source:
        return not re.search(r"\b%s\b" % re.escape(names[-1]), source.read())


class Recorder:
    def __init__(self):
        self.outermost = probe.enter("pytest")
        self.root = "."
        self.outcomes = {}
        self.raised = set()
        self.waiting = set()
        self.status = None
        self.began = probe.now()

    def pytest_sessionstart(self, session):
        self.began = probe.now()  # a selection spares collecting too
        self.root = getattr(session.config, "rootpath", None) or session.config.rootdir

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector):
        """Leaves a file that a trial is not about unimported, as collecting can cost more than running."""
        file = collector.nodeid
        if self.outermost and probe.SUITES and type(collector) is pytest.Module and self.suite_of(file) not in probe.SUITES:
            return CollectReport(file, "passed", None, [])
        return None

    def suite_of(self, file):
        return probe.relative("%s/%s" % (self.root, file))

    def pytest_collection_modifyitems(self, items):
        if self.outermost:
            items[:] = [item for item in items if probe.is_selected(item.nodeid.partition("[")[0].split("::")[-1])]

    def pytest_collection_finish(self, session):
        if not session.config.option.collectonly:
            self.waiting = {item.nodeid for item in session.items}

    def pytest_collectreport(self, report):
        if report.failed and self.outermost:
            probe.log("broken")
        elif report.skipped:
            self.outcomes[report.nodeid] = "skipped"

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, item, call):
        """Sees what a test raised before any hook can rewrite its report."""
        if call.when == "setup":
            self.raised.discard(item.nodeid)
        if call.excinfo is not None and call.excinfo.errisinstance(AssertionError):
            self.raised.add(item.nodeid)

    def pytest_runtest_logreport(self, report):
        test = report.nodeid
        if report.when == "teardown":
            self.waiting.discard(test)
        if report.failed or report.passed and report.when == "call" and test in self.raised:
            self.outcomes[test] = "failed"
        elif report.skipped:
            self.outcomes[test] = "skipped"
        elif report.when == "call":
            self.outcomes[test] = "passed"

    def pytest_sessionfinish(self, exitstatus):
        self.status = exitstatus

    def finish(self):
        for test, outcome in self.outcomes.items() if self.outermost else ():
            file, _, name = test.partition("::")
            suite = self.suite_of(file)
            parent = name.partition("[")[0] if "[" in name else ""
            probe.log("test", suite=suite, name=name or suite, parent=parent, outcome=outcome)
        if self.status is None and self.outermost:
            probe.log("broken")  # the session never began
        # Tests that were collected and never run are in order only after a failure.
        probe.leave(self.status != 0 or not self.waiting, self.began)
