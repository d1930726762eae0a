"""What people type: dice, faces and posts."""

from functools import cache
from html.parser import HTMLParser

from tableside import dice
from tableside.dice.odds import odds
from tableside.engine import limits
from tableside.render.markup import MARKUPS
from tableside.render.odds import bars, remarks
from tableside.render.story import entry_text, split_into_posts
from tests.fuzz.mutations import MARKS, change_text
from tests.support.table import GameTable, in_memory

ROLLS = [
    "2d6+1 vs 9",
    "4dF-1",
    "3x 4d6kh3 # stats",
    "(2d6ro1min2+@grit)*2/3",
    "5d10!>=9cs>=8, d% luck",
    "2d8!![fire]rr1",
]
NOTATION = [
    *"dF%+-−*/(),!kx<>=[]#@ 0126",
    "20",
    "999",
    "10000",
    "!!",
    "kh",
    "dl",
    "ro",
    "rr",
    "cs",
    "min",
    "max",
    " vs ",
]
POSTS = [
    "I *leap* **high** and ~~fall~~: [[2d6+1]] or [[d4[luck]]], not `[[d8]]` or \\[[this]].",
    "# Dawn\n> Said\n> > twice [[d6]]\n\n3. one\n   - two\n\n---\n```\n[[d6]] /w gm\n```",
    "[A *map*](https://maps.test/@a_b?c=1&d=(2) 'title') <https://xn--bcher-kva.test/%20> <ann@home.test> @ben https://a.test/x_y",
]
MARKDOWN = [
    *"*_~`[]()<>\\#@&|!-\n ",
    "[[",
    "]]",
    "[[d6]]",
    "```",
    "\n\n",
    "](",
    "<http://",
    "xn--ib9b",
    "%ED%A0%80",
    "1. ",
    "[private=",
]


def roll(random):
    expression = change_text(random, random.choice(ROLLS), NOTATION, 600)
    result = dice.roll(expression, random.randint, {"grit": 1})
    assert result.total == sum(one.total for one in result.rolls)
    if random.random() < 0.05:
        chances = odds(expression, {"grit": 1})
        assert abs(sum(bar.chance for bar in bars(chances)) - 1) < 1e-6
        assert remarks(chances)


def faces(random):
    typed = change_text(random, random.choice(["3, 4 10", "+-0+", "[+][ ][−]", "+1 -1 0"]), [*"+-−0 ,[]16"], 30_000)
    read = dice.read_faces(typed)
    assert dice.read_faces(" ".join(map(str, read))) == read


class _Tags(HTMLParser):
    def handle_starttag(self, tag, attrs):
        assert tag in ("p", "br", "hr", "a", "b", "s", "em", "strong", "code", "pre", "ul", "ol", "li", "blockquote")
        assert dict(attrs).get("href", "mailto:").lower().startswith(("http://", "https://", "mailto:"))


@cache
def _table():
    return GameTable(in_memory(lambda low, high: low), "2d6")


def post(random):
    longest = limits.POST if random.random() < 0.1 else 3_000
    send_post(change_text(random, random.choice(POSTS), MARKDOWN, longest))


def send_post(text):
    gm = _table().gm
    seq = gm.send("post", {"text": text}).seq
    (entry,) = gm.log(seq - 1)
    _Tags().feed(entry.post.html)
    for markup in MARKUPS.values():
        copy = entry_text(entry, markup, "https://table.test")
        assert "@everyone" not in copy
        assert all(len(piece.encode("utf-16-le")) <= 2 * markup.limit for piece in split_into_posts(copy, markup))
    gm.send("edit_post", {"seq": seq})
    assert gm.log(seq - 1)[0].post.html == entry.post.html


def _join(name):
    _table().join(name)


def _search(query):
    _table().gm.reader().search(query)


def _choose(value):
    _table().gm.send("add_enemy", {"enemy": value, "count": value, "words": value})


WORST = [
    *((send, "a" + MARKS * 250_000) for send in (_join, _choose, _search, send_post)),
    (_choose, "\ufdfa" * 330_000),
    (_choose, "\uff9e\u0316" * 200_000),
    *(
        (send_post, (unit * limits.POST)[: limits.POST])
        for unit in (MARKS, "`[[d6]]` ", "[private to ", "http://a[", "a@")
    ),
]
