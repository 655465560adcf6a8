"""Holds pytest's skips to the list in skips.txt."""

import pytest
import skips

ran, skipped = set(), set()


def name_of(item):
    """Such as "test_halves on opencl". A test's other parameters are left out."""
    device = getattr(item, "callspec", None) and item.callspec.params.get("device")
    return f"{item.originalname} on {device}" if device else item.originalname


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    ran.add(name_of(item))
    if report.skipped:
        skipped.add(name_of(item))
    return report


def pytest_sessionfinish(session):
    config = session.config
    is_whole = config.args == ["test/python"] and not (config.option.keyword or session.testsfailed)
    for difference in skips.differences("python", ran, skipped, is_whole):
        print(f"\n{difference}", end="")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
