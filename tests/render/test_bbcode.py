"""Pasted BBCode becomes Markdown."""

import pytest

from tableside.render.bbcode import from_bbcode
from tableside.render.markdown import to_html
from tests.support.table import GameTable, in_memory


@pytest.mark.parametrize(
    ("pasted", "markdown"),
    [
        ("[B]Run[/B], [i]now [/i]or [s]never[/s]", "**Run**, *now* or ~~never~~"),
        ("[b]One\n\nTwo[/b]", "**One**\n\n**Two**"),
        ("[b][i]Both[/b][/i]", "***Both***"),
        ("[b]Mar[/b][b]ta[/b]", "**Marta**"),
        ("[b]Ann:[/b]Hello", "**Ann**:Hello"),
        ("[color=#f00][size=150][u]Fire[/u][/size][/color] & <ice>...", "Fire & <ice>..."),
        ("[url=https://maps.test/a_(b)?c=1&d=2]The map[/url]", "[The map](https://maps.test/a_%28b%29?c=1&d=2)"),
        ("[url]https://maps.test[/url]", "<https://maps.test>"),
        ("[URL='https://maps.test']The map[/URL]", "[The map](https://maps.test)"),
        ("[list:3k2jx][*:3k2jx][b:3k2jx]Rope[/b:3k2jx][/*:m:3k2jx][/list:u:3k2jx]", "- **Rope**"),
        ("One[br]Two", "One\nTwo"),
        ("Type [noparse][b]this[/b][/noparse]", "Type `[b]this[/b]`"),
        ("[url=/topic/7]Earlier[/url]", "Earlier (/topic/7)"),
        ("[img]https://maps.test/a.png[/img]", "[Picture](https://maps.test/a.png)"),
        ("[url=https://a.test][img]https://b.test/c.png[/img][/url]", "[Picture](https://a.test)"),
        ('[quote="Ann, post: 12, member: 3"]Go.[/quote]No.', "> **Ann wrote:**\n> Go.\n\nNo."),
        ("[quote=D'Arcy][quote]Go.[/quote]\nNo.[/quote]", "> **D’Arcy wrote:**\n> > Go.\n>\n> No."),
        ("Take:[list]\n[*]rope\n[*]oil[list=1][*]lamp[/list]\n[/list]", "Take:\n\n- rope\n- oil\n  \n  1. lamp"),
        ("[b][list][*]rope[*]oil[/list][/b]", "- **rope**\n- **oil**"),
        ("[code][b]bold[/b][/code]", "`[b]bold[/b]`"),
        ("[code]\n a\n b\n[/code]", "```\n a\n b\n```"),
        (
            "[table][tr][th]d6[/th][th]Foe[/th][/tr]\n[tr][td]1[/td][td]Rat[/td][/tr][/table]",
            "| d6 | Foe |\n| --- | --- |\n| 1 | Rat |",
        ),
        ("[h2]Past[/h2]Bees[hr]Wasps", "## Past\n\nBees\n\n---\n\nWasps"),
        (
            "[b][[1d6]][/b] [dice]2d6[/dice] [spoiler][i]Ben[/i][/spoiler]",
            "**[[1d6]]** [dice]2d6[/dice] [spoiler]*Ben*[/spoiler]",
        ),
    ],
)
def test_bbcode_is_converted(pasted, markdown):
    assert from_bbcode(pasted) == markdown


@pytest.mark.parametrize(
    "text",
    [
        "Option [b] or [i], then [/u] and [*]",
        "`[b]code[/b]` and \\[b]this[/b]",
        "```\n[b]code[/b]\n```",
        "[[b]] and [b](https://b.test) and [/b]",
        "[color=transparent]She is his mother[/color]",
        "[quote]\n> [!secret]\n> She is his mother\n[/quote]",
    ],
)
def test_other_brackets_are_left_alone(text):
    assert from_bbcode(text) == text


def test_tags_that_nest_too_deeply_lose_no_words():
    assert "The cook" in to_html(from_bbcode("[u]" * 3_000 + "The cook" + "[/u]" * 3_000))


@pytest.fixture
def gm():
    return GameTable(in_memory(), "2d6").gm


def test_posts_edits_and_pages_are_converted(gm):
    gm.do("post", [4], text="[b]Hit[/b] for [[1d6]]")
    assert gm.log()[-1].post.html == '<p><strong>Hit</strong> for <b class="total">4</b></p>\n'
    seq = gm.log()[-1].seq
    gm.do("edit_post", seq=seq, text="[i]Hit[/i] for [[1d6]]")
    assert gm.reader().entry(seq).post.text == "*Hit* for [[1d6]]"
    gm.do("write_page", title="Marta", text="[b]Bees[/b]", gm_text="[i]Wasps[/i]")
    page = gm.reader().prep.page("Marta")
    assert (page.text, page.gm_text) == ("**Bees**", "*Wasps*")


@pytest.mark.parametrize("text", ["[b][private=Ann]Run[/private][/b]", "[i]Hi[/i] [color=transparent]Run[/color]"])
def test_private_tags_are_still_refused(gm, text):
    assert "hides nothing here" in gm.refused("post", text=text).message


def test_a_post_that_grows_past_the_limit_is_refused(gm):
    assert "With its BBCode converted" in gm.refused("post", text="[quote]" + "a\n" * 20_000 + "[/quote]").message
