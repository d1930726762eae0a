import pytest

from tests.support.homebrew import STATS, Homebrew


@pytest.fixture(params=STATS)
def t(request):
    return Homebrew(request.param)
