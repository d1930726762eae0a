"""The manual's links lead somewhere, and its guides name only labels and actions that exist."""

import re
from pathlib import Path

import pytest

from tableside.games import registry
from tableside.tables.commands.catalog import RESERVED_IDS, TABLE_ACTIONS
from tableside.web import manual, manual_search, rulebook

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
GAMES = [registry.game(id) for id in ("2d6", "fellowship", "moonlands", "custom")]
# The page builds these from several pieces, so the source does not have them whole.
COMPOSED_LABELS = {
    *("New move", "New trait", "New stat", "A new counter", "Edit the rules"),
    *("Download the game", "Download this table’s pack", "Basic moves", "Secret: only for you"),
}


def links_in(page):
    # In code, [words](address) is an example of Markdown and leads nowhere.
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    return re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_anchor_and_picture_resolves(page):
    for path, anchor in links_in(page):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in map(manual.anchor, headings), f"{path}#{anchor}"


def test_the_contents_list_every_page():
    listed = {name for part in manual.contents() for name in part.pages}
    assert listed == manual.page_names() - {manual.INDEX}


def test_every_picture_is_shown_somewhere():
    shown = {Path(path).name for page in PAGES for path, _ in links_in(page)}
    assert set(manual.images()) - shown == set()


@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.id)
def test_every_form_leads_to_a_section_of_the_manual_or_of_the_rules(game):
    rules = {heading for _, heading in rulebook.headings(game, deepest=3)}
    actions = [*TABLE_ACTIONS.values(), *game.actions.values()]
    assert [one.id for one in actions if not (one.rule or manual.section_for(one.id))] == []
    assert [one.id for one in actions if one.rule and one.rule not in rules] == []


def test_each_action_that_the_manual_names_exists_and_has_one_section():
    named = [id for section in manual.tasks() for id in section.actions]
    assert set(named) - RESERVED_IDS - {id for game in GAMES for id in game.actions} == set()
    assert len(named) == len(set(named))


def test_the_guides_spell_labels_as_the_page_does():
    files = [one for kind in ("py", "html", "js") for one in (ROOT / "src").rglob(f"*.{kind}")]
    source = " ".join(one.read_text(encoding="utf-8") for one in files)
    guides = " ".join((manual.FOLDER / f"{name}.md").read_text(encoding="utf-8") for name in manual.contents()[0].pages)
    labels = set(re.findall(r"\*\*(.*?)\*\*", guides)) - COMPOSED_LABELS
    assert len(labels) > 100
    assert {label for label in labels if label not in source} == set()


@pytest.mark.parametrize(
    ("query", "address"),
    [
        ("whisper", "/help/players#whisper-to-someone"),
        ("How do I invite players?", "/help/first-evening#invite-your-players"),
        ("kick", "/help/gms#remove-a-player"),
        ("DEADLINES", "/help/by-post#set-deadlines"),
        ("systemd", "/help/server#with-systemd"),
    ],
)
def test_a_search_puts_the_right_section_first(query, address):
    assert manual_search.search(query)[0].section.address == address


@pytest.mark.parametrize("query", ["xyzzy", "whisper xyzzy", "(*[", "\0"])
def test_a_search_for_nonsense_finds_nothing(query):
    assert manual_search.search(query) == []


def test_a_search_shows_a_definition_or_one_row_of_a_table():
    assert manual_search.search("what is a Story")[0].excerpt.startswith("A Story is one whole adventure")
    row = manual_search.search("Regional Adoption")[0].excerpt
    assert row.startswith("Regional Adoption")
    assert "Adaptation to another region" not in row
    assert manual_search.search("why no wound") == manual_search.search("wound") != []
