import pytest

from tableside.render.markdown import to_html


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
        "[a]: https://table.test\n\n[a]",
        "|a|\n|-|\n|b|",
        '```a"><b>\nx\n```',
        "# Big",
    ],
)
def test_nothing_but_plain_markup_gets_through(text):
    html = to_html(text)
    assert not any(tag in html for tag in ("<script", "<img", "<table", "<h1", "<b>"))
    assert html.count("<a ") == text.startswith("!")


def test_a_link_cannot_forge_the_mark_of_a_roll():
    assert 'class="total"' not in to_html("<http://table.test/%EE%80%80" + "1" * 5000 + "%EE%80%80>", ["4"])


def test_an_ordinary_link_is_kept_and_tells_nobody_where_it_came_from():
    assert 'href="https://table.test" rel="nofollow noopener noreferrer"' in to_html("[a](https://table.test)")


@pytest.mark.parametrize(
    "text", ["![" * 25_000, "> " * 25_000, "[a]: https://table.test/" + "x" * 25_000 + "\n" + "[a]" * 8_000], ids=len
)
def test_no_post_swells(text):
    assert len(to_html(text)) < 4 * len(text)
