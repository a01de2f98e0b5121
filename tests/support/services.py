"""What a test does when a service that it needs is missing."""

import os

import pytest


def missing(reason):
    """Skip the test, or fail it where every service is meant to be there."""
    if os.environ.get("REQUIRE_SERVICES"):
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)
