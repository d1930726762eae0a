import pytest

from tableside.dice import Faces
from tableside.tables import Tables
from tests.support.databases import tables_in_file
from tests.support.table import Clock, GameTable


@pytest.fixture
def tables(db, request):
    """Tests of storage open their database just as the server does. The rest take a shortcut on SQLite."""
    is_real = db.startswith("postgresql://") or request.node.get_closest_marker("storage")
    service = (Tables if is_real else tables_in_file)(db, Faces(), Clock())
    yield service
    service.close()


@pytest.fixture
def t(tables):
    """Ann plays Brannoch and Ben plays Wren, against a Wolf."""
    table = GameTable(tables, "2d6")
    table.ann, table.ben = table.join("Ann"), table.join("Ben")
    table.ann.do("take_ready", ready="Brannoch")
    table.ben.do("take_ready", ready="Wren")
    table.gm.do("add_enemy", enemy="Wolf")
    return table
