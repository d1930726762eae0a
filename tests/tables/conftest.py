import pytest

from tableside.dice import Faces
from tableside.tables import Tables
from tests.support.databases import write_template
from tests.support.table import Clock, GameTable


@pytest.fixture
def tables(db):
    if not db.startswith("postgresql://"):
        write_template(db)
    service = Tables(db, Faces(), Clock())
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
