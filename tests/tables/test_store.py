import os
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import msgspec
import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from tableside import Table
from tableside.engine.errors import NewerFormat
from tableside.games import registry
from tableside.store import migrating
from tableside.store.schema import metadata
from tableside.tables import Tables, admin
from tableside.tables.errors import Unavailable

pytestmark = pytest.mark.storage

LATER = """
import sqlalchemy as sa
from alembic import op
revision, down_revision = "9000", "0003"
def upgrade():
    with op.batch_alter_table("tables", recreate="always" if op.get_bind().dialect.name == "sqlite" else "auto") as batch:
        batch.add_column(sa.Column("colour", sa.Text))
    {last}
"""


def test_the_migrations_make_the_schema(tables):
    with tables._storage.database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_two_services_writing_at_once_lose_no_update(t, db):
    other = Tables(db)
    jobs = [(tables, f"{number}") for number in range(15) for tables in (t.tables, other)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda job: job[0].submit(t.id, t.gm.token, job[1], "award", {"to": ["Wren"]}), jobs))
    other.close()
    assert t.character("Wren").fate == 16


@pytest.fixture
def later_release(tmp_path, monkeypatch):
    def install(last="pass"):
        scripts = shutil.copytree(migrating.SCRIPTS, tmp_path / "scripts", ignore=shutil.ignore_patterns("__pycache__"))
        (scripts / "versions" / "9000.py").write_text(LATER.format(last=last))
        monkeypatch.setattr(migrating, "SCRIPTS", scripts)

    return install


def test_a_migration_backs_up_first_and_keeps_the_log(t, later_release, tmp_path):
    log = t.gm.log()
    later_release()
    backup = migrating.migrate(t.tables._storage.database, tmp_path)
    assert t.gm.log() == log
    assert sqlite3.connect(backup).execute(
        "SELECT (SELECT * FROM alembic_version), count(*) FROM entries"
    ).fetchone() == ("0003", len(log))


def test_a_failed_migration_leaves_nothing_half_done(t, later_release, tmp_path):
    later_release("raise KeyError")
    with pytest.raises(KeyError):
        migrating.migrate(t.tables._storage.database, tmp_path)
    test_the_migrations_make_the_schema(t.tables)


def test_a_newer_database_is_refused_untouched(t, db):
    with t.tables._storage.database.writing() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9000'")
    t.tables.close()
    before = Path(db).read_bytes() if t.tables._storage.database.path else None
    with pytest.raises(Unavailable, match="newer release"):
        Tables(db)
    assert (Path(db).read_bytes() if before else None) == before


def test_another_programs_database_is_refused(tmp_path):
    sqlite3.connect(tmp_path / "other.db").execute("CREATE TABLE recipes (name)")
    with pytest.raises(Unavailable, match="another program"):
        Tables(tmp_path / "other.db")


def test_a_backup_of_either_kind_restores_into_either(t, db, tmp_path, postgresql):
    admin.back_up(db, tmp_path / "backup.db")
    for target in (tmp_path / "restored.db", postgresql.new_database()):
        admin.restore(tmp_path / "backup.db", target)
        restored = Tables(target, clock=t.tables._storage.clock)
        assert (restored.seat(t.id, t.ann.token).view(), restored.seat(t.id, t.gm.token).log()) == (
            t.ann.view(),
            t.gm.log(),
        )
        restored.submit(t.id, t.gm.token, "new", "undo", {})
        restored.close()
    with pytest.raises(Unavailable, match="in use already"):
        admin.restore(tmp_path / "backup.db", db)


def test_a_state_is_upgraded_and_a_newer_one_refused():
    old = registry.game("2d6")
    stored = msgspec.json.encode({"version": old.version, "world": {"evening": 7}, "open": []})

    class Later(type(old)):
        upgrades = (*old.upgrades, lambda state: state["world"].update(session=state["world"].pop("evening")))

    upgraded = Later("2d6").load(stored)
    assert (upgraded.version, upgraded.world.session) == (old.version + 1, 7)
    with pytest.raises(NewerFormat):
        old.load(Later("2d6").save(upgraded))


@pytest.mark.parametrize(
    "damage",
    [
        lambda whole: whole[:-100],
        lambda whole: whole[:-4096],
        lambda whole: whole[:-8192] + bytes(8192),
        lambda whole: whole.replace(b"the last word", bytes(13)),
    ],
    ids=["cut within a page", "cut by a page", "ending in zeros", "with a hole in a post"],
)
def test_a_damaged_backup_is_refused_and_nothing_is_restored(tmp_path, damage):
    with Table.create("2d6", db=tmp_path / "t.db") as table:
        table.gm.command("post", text="Words " * 5000 + "and the last word")
    admin.back_up(tmp_path / "t.db", tmp_path / "whole.db")
    (tmp_path / "damaged.db").write_bytes(damage((tmp_path / "whole.db").read_bytes()))
    with pytest.raises(Unavailable, match="damaged or cut short"):
        admin.restore(tmp_path / "damaged.db", tmp_path / "new.db")
    assert not (tmp_path / "new.db").exists()


def test_every_file_that_holds_a_table_is_for_its_owner_alone(tmp_path, later_release):
    folder, usual = tmp_path / "data", os.umask(0)
    try:
        with Table.create("2d6", db=folder / "t.db"):
            admin.back_up(folder / "t.db", folder / "backup.db")
            admin.restore(folder / "backup.db", folder / "restored.db")
            later_release()
            Tables(folder / "t.db").close()
            modes = {path.name.split("-9000")[0]: path.stat().st_mode & 0o777 for path in folder.iterdir()}
    finally:
        os.umask(usual)
    assert modes == dict.fromkeys(["t.db", "t.db-wal", "t.db-shm", "backup.db", "restored.db", "t-before"], 0o600)


def test_a_database_in_memory_is_not_named_as_postgresql():
    with closing(Tables(":memory:")) as tables:
        assert str(tables) == ":memory:"
