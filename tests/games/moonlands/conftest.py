import pytest

from tests.support.moonlands import Story


@pytest.fixture
def t():
    return Story()
