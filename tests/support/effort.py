"""Which cases of a slow test run every time, and which only under `make test-long`."""

import pytest


def cases(every, *always):
    """Parameters for a test: all of `every`, of which only those that are in `always` are not marked as long."""
    return [
        pytest.param(*(one if isinstance(one, tuple) else [one]), marks=[] if one in always else [pytest.mark.long])
        for one in every
    ]
