"""Logs which tests pytest and unittest run. PYTEST_DONT_REWRITE"""
import os
import sys

LOG = "%s/%s.%d-%s.events" % (os.environ.get("LEAD_TESTS"), os.environ.get("LEAD_STATEMENT", "0"), os.getpid(), os.urandom(4).hex())
PROJECT = os.environ.get("LEAD_PROJECT", ".")
ONLY = os.environ.get("LEAD_TESTS_ONLY")  # the titles of the tests that a trial is about
SUITES = os.environ.get("LEAD_TESTS_SUITES", "").splitlines()  # the files that hold them
OWNER = os.getpid()
real_open, real_times = open, os.times  # tests replace these
unittest_methods = set()  # what TestCase had before the project was loaded
depth = 0  # runs in progress; only the outermost is the check's own


def log(event, **fields):
    import json

    if os.getpid() == OWNER:
        with real_open(LOG, "a") as file:
            file.write(json.JSONEncoder().encode(dict(fields, event=event)) + "\n")


def is_selected(title):
    import re

    return not ONLY or re.fullmatch(ONLY, title) is not None


def now():
    return real_times()[4]


def relative(path):
    return os.path.relpath(os.path.realpath(str(path)), PROJECT)


def enter(runner):
    global depth
    depth += 1
    if depth == 1:
        os.environ.pop("LEAD_TESTS", None)  # the tests may run runners of their own
        log("start", runner=runner)
    return depth == 1


def leave(finished, began):
    global depth
    depth -= 1
    if depth == 0 and finished:
        case = sys.modules.get("unittest.case")
        for name, method in vars(case.TestCase).items() if case else ():
            if name in unittest_methods and is_projects(method):
                log("disarmed", name="TestCase." + name)
        log("end", seconds=now() - began)


def is_projects(function):
    file = getattr(getattr(function, "__code__", None), "co_filename", "-packages/")
    return "-packages/" not in file and not relative(file).startswith("..")


def watch_pytest(config):
    config.default_plugins += ("lead_pytest",)


def watch_unittest(runner):
    """Wraps the text runner, which every way of starting unittest ends in."""
    run = runner.TextTestRunner.run
    unittest_methods.update(vars(sys.modules["unittest.case"].TestCase))

    def watched_run(self, suite):
        outermost = enter("unittest")
        if outermost and ONLY:
            keep_selected(suite)
        result = None
        started = []
        make_result = self._makeResult

        def watched_result():
            made = make_result()
            start = made.startTest
            made.startTest = lambda test: (started.append(test), start(test))[1]
            return made

        self._makeResult = watched_result
        began = now()
        try:
            result = run(self, suite)
            if outermost:
                log_unittest(started, result)
            return result
        finally:
            leave(result is not None, began)

    runner.TextTestRunner.run = watched_run


def keep_selected(suite):
    for test in getattr(suite, "_tests", ()):
        keep_selected(test)
    if hasattr(suite, "_tests"):
        # What stands for a module that did not load has to stay.
        suite._tests = [t for t in suite._tests if hasattr(t, "_tests") or type(t).__module__.startswith("unittest.") or is_selected(t.id().split(".")[-1])]


def log_unittest(started, result):
    outcomes = {test.id(): (test, "passed") for test in started}
    for test, _ in result.skipped + result.expectedFailures:
        if not hasattr(test, "test_case"):  # one skipped subtest leaves the rest standing
            outcomes[test.id()] = (test, "skipped")
    for test, _ in result.failures + result.errors:
        test = getattr(test, "test_case", test)
        outcomes[test.id()] = (test, "failed")
    for name, (test, outcome) in outcomes.items():
        kind = type(test)
        if kind.__module__.startswith("unittest."):  # stands for a module or class that did not load
            if outcome != "failed":
                log("test", name=name, outcome=outcome)
            elif not isinstance(getattr(test, "_exception", None), AttributeError):  # no test of that name
                log("broken")
            continue
        file = getattr(sys.modules.get(kind.__module__), "__file__", kind.__module__)
        log("test", suite=relative(file), name=kind.__name__ + "::" + name.split(".")[-1], outcome=outcome)
