"""What becomes of an import's pages and pictures when it is removed. Nothing that was written here is lost."""

from dataclasses import dataclass, field

from tableside.engine.audience import GM_ONLY
from tableside.importers import limits
from tableside.store.queries import HiddenRows
from tableside.tables.imports.records import Import
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.prep import backlinks, pages
from tableside.tables.prep.image_uses import shown_in_play
from tableside.tables.prep.page_actions import change_readers
from tableside.tables.prep.pages import WikiPage


@dataclass
class Removal:
    """An import's pages, sorted by what becomes of them, and the ids of its pictures."""

    import_id: str
    # The import made their only version, so they are deleted for good.
    erased: list[WikiPage] = field(default_factory=list)
    # Someone has edited the import's version, so they go whole among the deleted pages.
    edited: list[WikiPage] = field(default_factory=list)
    # They go back to an earlier import's version. Players may never have read that, so they become secret.
    reverted: list[WikiPage] = field(default_factory=list)
    # A later import has updated them, so they lose only an old version.
    updated_since: list[WikiPage] = field(default_factory=list)
    deleted_pictures: list[str] = field(default_factory=list)
    kept_pictures: list[str] = field(default_factory=list)

    def remove_pages(self, table: TableDraft) -> list[str]:
        """Make the changes to the pages, and return the keys of the versions that the backlog must delete.

        The `erased` pages are unlisted, the `edited` ones are marked as deleted, and the `reverted` ones go back a
        version and become secret. Pictures are left alone.
        """
        keys = []
        for page in [*self.erased, *self.reverted, *self.updated_since]:
            keys += [pages.version_key(page.id, save.seq) for save in page.saves if save.import_id == self.import_id]
            page.saves = [save for save in page.saves if save.import_id != self.import_id]
        for page in self.erased:
            pages.unlist(table, page)
        for page, version in zip(self.reverted, pages.latest_versions(table, self.reverted), strict=True):
            page.follow(version)
            table.changes.backlinks |= pages.backlinks_of(page, version)
        change_readers(table, self.reverted, GM_ONLY)
        for page in self.edited:
            page.is_deleted = True
        for page in [*self.edited, *self.updated_since]:
            pages.store(table, page)
        return keys


def plan_removal(table: TableDraft, record: Import) -> Removal:
    """Work out what removing an import would do. This changes nothing."""
    removal, stored = Removal(record.id), table.documents([pages.page_key(page.id) for page in record.pages])
    own = [pages.PAGE.load(body) for body in stored.values()]
    for page in own:
        makers = [save.import_id for save in page.saves]
        if makers[-1] == record.id:
            (removal.reverted if any(one != record.id for one in makers) else removal.erased).append(page)
        elif record.id in makers and makers[makers.index(record.id) + 1]:
            removal.updated_since.append(page)
        else:
            removal.edited.append(page)
    pictures = table.rows.hidden_images(HiddenRows(record.first, record.last, record.id), limits.PICTURES)
    in_use = _shown_elsewhere(table, record, pictures, {page.id for page in own if page.is_only_imported})
    for id in pictures:
        (removal.kept_pictures if id in in_use else removal.deleted_pictures).append(id)
    return removal


def _shown_elsewhere(table: TableDraft, record: Import, pictures: list[str], unedited: set[str]) -> set[str]:
    """Return the ids of the pictures that are in use, other than by the import's posts and its `unedited` pages.

    A backlink is proof enough, since a hidden post, a deleted page and a page's earlier version can all be restored.
    """
    by_target = {backlinks.image_target(id): id for id in pictures}
    others = [
        (by_target[target], source)
        for target, source in table.rows.backlinks_to(by_target.keys())
        if source not in unedited and not (source.isdecimal() and int(source) in record.seqs)
    ]
    page_keys = {source: pages.page_key(source) for _, source in others if source.startswith("p")}
    existing = table.documents(page_keys.values())
    return shown_in_play(table) | {
        id for id, source in others if source not in page_keys or page_keys[source] in existing
    }
