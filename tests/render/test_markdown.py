import re

import pytest

from tableside.render.markdown import inline_rolls, mentions, to_html
from tableside.render.spoilers import SPOILER_CLOSING, SPOILER_OPENING


@pytest.mark.parametrize(
    "text",
    [
        "<script>x</script>",
        "<img src=x onerror=y>",
        "![a](https://table.test/a.png)",
        "[a](javascript:x)",
        "[a](data:text/html,x)",
        "<file:///etc>",
        "[a](/t/x)",
        "|<b>|\n|-|\n|<img src=x>|",
        "||<script>||",
        '```a"><b>\nx\n```',
        "# Big",
    ],
)
def test_nothing_but_plain_markup_gets_through(text):
    html = to_html(text)
    assert not any(tag in html for tag in ("<script", "<img", "<h1", "<b>"))
    assert html.count("<a ") == text.startswith("!")


def test_a_reference_makes_no_link():
    assert to_html("[a]: https://table.test\n\n[a]").endswith("<p>[a]</p>\n")


def test_a_link_cannot_forge_the_mark_of_a_roll():
    assert 'class="total"' not in to_html("<http://table.test/%EE%80%80" + "1" * 5000 + "%EE%80%80>", ["4"])


def test_an_ordinary_link_is_kept_and_tells_nobody_where_it_came_from():
    assert 'href="https://table.test" rel="nofollow noopener noreferrer"' in to_html("[a](https://table.test)")


@pytest.mark.parametrize(
    "text", ["![" * 25_000, "> " * 25_000, "[a]: https://table.test/" + "x" * 25_000 + "\n" + "[a]" * 8_000], ids=len
)
def test_no_post_swells(text):
    assert len(to_html(text)) < 4 * len(text)


@pytest.mark.parametrize(
    "address", ["http://xn--ib9b.com", "http://table.test/%00", "http://table.test/%EF%B7%900%EF%B7%90"]
)
def test_an_address_is_shown_as_it_was_typed(address):
    assert to_html(f"<{address}> [[d6]]", ["4"]).endswith(f'>{address}</a> <b class="total">4</b></p>\n')


@pytest.mark.parametrize(
    ("text", "rolls"),
    [
        ("`[[2d6]]` and [[d4]]", ["d4"]),
        ("``a ` [[2d6]]`` [[d4]] `", ["d4"]),
        ("```\n[[2d6]]\n```\n[[d4]]", ["d4"]),
        ("> ~~~ [[d8]]\n> [[2d6]]\n\n[[d4]]", ["d4"]),
        ("Type `[[` and `]]`", []),
        ("\\`[[2d6]]\\`", ["2d6"]),
        ("`one\n\n[[2d6]] two`", ["2d6"]),
    ],
)
def test_what_is_in_code_is_not_a_roll(text, rolls):
    assert inline_rolls(text) == rolls


def test_no_character_that_is_typed_moves_a_total():
    assert to_html("\ufdd00\ufdd0 \ue000 [\ue000[a]] [[d6]]", ["4"]) == (
        '<p>\ufffd0\ufffd \ue000 [\ue000[a]] <b class="total">4</b></p>\n'
    )


def test_notes_can_show_any_number_of_rolls():
    assert to_html("[[d6]] " * 150, ["d6"] * 150).count(">d6</b>") == 150


def test_a_spoiler_hides_what_is_between_a_pair_of_double_bars():
    opening, closing = SPOILER_OPENING, SPOILER_CLOSING
    assert to_html("a ||b *c*|| d || e") == f"<p>a {opening}b <em>c</em>{closing} d || e</p>\n"
    for text in (r"\||a||", "`||a||`", "||||"):
        assert "spoiler" not in to_html(text), text


def test_a_table_keeps_its_alignment_and_its_rolls_with_no_inline_style():
    html = to_html("|Who|Roll|\n|-|-:|\n|~~Ada~~|[[d6]]|", ["4"])
    assert '<td><s>Ada</s></td>\n<td class="right"><b class="total">4</b></td>' in html
    assert "style" not in html


@pytest.mark.parametrize(
    "text",
    [
        "|a" * 200 + "\n" + "|-" * 200 + "\nb" * 20_000,
        "|a|b|\n|-|-|\n|c|\n\n" * 2_500,
        "|a" * 9_000 + "\n" + "|-" * 9_000,
    ],
    ids=["short rows", "many tables", "one wide row"],
)
def test_a_posts_tables_have_a_limit_and_the_rest_stays_as_text(text):
    html = to_html(text)
    assert html.count("<td") + html.count("<th>") <= 2_000
    assert len(html) < 6 * len(text)
    assert re.findall("[abc]", re.sub("<.*?>", "", html)) == re.findall("[abc]", text)


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("2. Yes\n5. No\n6. Maybe", '<ol start="2">\n<li>Yes</li>\n<li value="5">No</li>\n<li>Maybe</li>'),
        ("1. One\n1. Two", "<ol>\n<li>One</li>\n<li>Two</li>"),
        ("|a|b|\n|-|-|\n|1|2|3|4|", "<td>2 | 3 | 4</td>"),
        ("See https://example.org/Maps_-_The_old_mill_(ruin).", ">https://example.org/Maps_-_The_old_mill_(ruin)</a>."),
        ("**「止まれ」**と叫ぶ", "<strong>「止まれ」</strong>と叫ぶ"),
        ("他说~~“好”~~了", "他说<s>“好”</s>了"),
        ("一行目\n二行目", "一行目<br>\n二行目"),
        ("2*3*4", "2*3*4"),
        ("One\vTwo\u2028Three", "One<br>\nTwo<br>\nThree"),
        ("```Dear Ann,\nRun.\n```", "Dear Ann,\nRun."),
        ("Bring:\n\n- חרב\n- מגן", '<ul dir="auto">'),
    ],
)
def test_text_is_shown_as_it_was_meant(text, html):
    assert html in to_html(text)


@pytest.mark.parametrize("name", ["7 Sisters", "1984", "1914-1918", "Sword +1", "#1 Fan", "(Untitled)", "3D Maps"])
def test_brackets_with_no_die_in_them_are_a_link(name):
    assert inline_rolls(f"[[{name}]]") == []
    assert f">{name}</a>" in to_html(f"[[{name}]]")


def test_a_stored_post_that_rolled_a_plain_number_keeps_its_totals_in_their_places():
    html = to_html("[[7 Sisters]] [[Marta]] [[d6]]", ["7", "4"])
    assert re.sub("<.*?>", "", html) == "7 Marta 4\n"


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("轮到@Ann了", ["Ann"]),
        ("@太郎さん", ["太郎"]),
        ("＠太郎、どうぞ", ["太郎"]),
        ("@철수님", ["철수"]),
        ("תודה ל@Ann", ["Ann"]),
        ("太郎@ann.test", []),
        ("@Annя", []),
    ],
)
def test_a_mention_needs_no_space_in_a_script_that_has_none(text, names):
    assert mentions(text, [], ["Ann", "太郎", "철수"]) == names
