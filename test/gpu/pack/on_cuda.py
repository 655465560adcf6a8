"""A plugin for pytest, which keeps only the tests that take a CUDA device."""

import pytest


def pytest_collection_modifyitems(items):
    items[:] = [
        item
        for item in items
        if hasattr(item, "callspec") and item.callspec.params.get("device") == "cuda"
    ]


def pytest_sessionfinish(session, exitstatus):
    """Some files have tests for other devices only."""
    if exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
        session.exitstatus = pytest.ExitCode.OK
