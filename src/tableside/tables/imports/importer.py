"""Importing an upload into a table, from its bytes to the last commit."""

import secrets
from collections.abc import Callable
from tempfile import TemporaryFile
from typing import IO

from tableside.engine.errors import NotYours, Refusal
from tableside.engine.limits import MEGABYTE
from tableside.engine.text import is_storable, tidy_line
from tableside.importers import worker
from tableside.importers.options import Options, Progress, ignore_progress
from tableside.importers.upload import Upload
from tableside.tables.commands.dispatch import check_not_archived
from tableside.tables.imports.pictures import PictureSpool
from tableside.tables.imports.planning import plan_import
from tableside.tables.imports.queries import Imported, ImportPreview, preview_of
from tableside.tables.imports.storing import ImportWriter
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.persistence.locks import TableLocks
from tableside.tables.persistence.storage import Storage
from tableside.tables.prep import images
from tableside.tables.transfer.scratch import needing_scratch_space


class Importer:
    """Imports notes and old posts. Get it from `Tables.importer`. Only a table's GM may use it.

    Its methods raise `Refusal` for a file that is damaged, is past a limit or has nothing in it, and `Unclear` if the
    options must say how to read it.
    """

    def __init__(self, storage: Storage, image_quota: Callable[[], int]) -> None:
        self._storage = storage
        self._image_quota = image_quota
        self._turns = TableLocks()
        # Whether files are read in another process, as a server needs. They must then be on disk.
        self.is_isolated = False

    def check_allowed(self, id: str, token: str) -> None:
        """Raise `Refusal` unless this token may import at a table, so that nothing is uploaded in vain."""
        self._check(self._storage.read(id), token)

    def preview(self, id: str, token: str, file: IO[bytes], name: str, options: Options) -> ImportPreview:
        """Return what importing a file would add and leave out. This changes nothing, and converts no pictures."""
        self.check_allowed(id, token)
        read = worker.read_apart if self.is_isolated else worker.read_here
        found = read(Upload(file, name), options, ignore_progress, with_html=False)
        table = self._storage.read(id)
        plan = plan_import(table, found)
        # Their size is not known yet, but a table that has no room at all can say so now.
        self._check(table, token, image_bytes=int(bool(plan.pictures())))
        return preview_of(plan)

    def run(
        self, id: str, token: str, file: IO[bytes], name: str, options: Options, progress: Progress = ignore_progress
    ) -> Imported:
        """Import all that is new in a file, for the GM alone to read. If this raises, none of it is imported.

        A note that has changed updates its page, if that is unedited and secret. The posts' authors are added to
        People. If nothing is new, nothing is stored and the counts are zero. This blocks until the import is done.
        """
        self.check_allowed(id, token)
        if not is_storable(options.title):
            raise Refusal("That title has a character that cannot be stored.", "title")
        upload, import_id = Upload(file, name), f"i{secrets.token_hex(5)}"
        read = worker.read_apart if self.is_isolated else worker.read_here
        found = read(upload, options, progress, with_html=True)
        # A request that is sent twice waits here, and then finds nothing new.
        with self._turns.holding(id), needing_scratch_space(), TemporaryFile() as spool:
            table, pictures = self._storage.read(id), PictureSpool(spool)
            plan = plan_import(table, found)
            if plan.is_empty:
                return Imported(0, 0, [])
            pictures.fill(upload, plan, import_id, lambda size: self._check(table, token, size), progress)
            writer = ImportWriter(self._storage, id, plan, pictures, lambda now: self._check(now, token, pictures.size))
            record = writer.write(import_id, tidy_line(options.title) or upload.name, progress)
        return Imported(len(record.pages), record.posts, list(dict.fromkeys(one.id for one in record.threads)))

    def _check(self, table: TableDraft, token: str, image_bytes: int = 0) -> None:
        """Raise `Refusal` unless the token is the GM's, the table is not archived, and this much fits its quota."""
        seat = table.snapshot.seat_for(token)
        if not seat.gm:
            raise NotYours(f"Only the {table.game.gm_title} can import notes and posts.")
        check_not_archived(table)
        if image_bytes:
            what = f"this import’s pictures, which need at least {max(image_bytes / MEGABYTE, 0.1):,.1f} MB"
            images.check_quota(table, seat, image_bytes, self._image_quota(), what)
