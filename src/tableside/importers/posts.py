"""What every reader of old posts shares: finding their pictures, and fitting them to a table's limits."""

import hashlib
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import zip_longest
from urllib.parse import quote, unquote

from msgspec.structs import replace

from tableside.engine import limits as table_limits
from tableside.engine.errors import Refusal
from tableside.engine.images import MOST_IMAGES
from tableside.engine.text import normalized, tidy_line, tidy_text
from tableside.importers import limits
from tableside.importers.found import Found, OldPost, OldThread, Omissions, Picture
from tableside.importers.private_lines import private_parts_of_import
from tableside.importers.upload import PICTURE_SUFFIXES, Upload, suffix_of
from tableside.render.private_tags import has_private_markup, split_private

ON_THE_WEB = "The file is on the web, and an import fetches nothing. The post links to it."
_NOT_SENT = "The file is not in the upload. To bring pictures, zip the export together with its folder of media."
_NOT_A_PICTURE = "Only pictures can be attached to a post. The post gives the file’s name."
_IS_WEB_ADDRESS = re.compile("https?://", re.IGNORECASE)
_MARKUP = re.compile(r"[\\*_~`|\[\]<]")


def as_plain_text(text: str) -> str:
    """Return one line of Markdown that shows some text as it is, such as a name with underscores in it."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def is_on_the_web(address: str) -> bool:
    """Whether an address starts with http:// or https://."""
    return bool(_IS_WEB_ADDRESS.match(address))


def check_count(posts: int) -> None:
    """Raise `Refusal` if this is more posts than an import can have."""
    if posts > limits.POSTS:
        raise Refusal(f"A table can import at most {limits.POSTS:,} posts, and that upload has more.", rule="Limits")


class ContentKeys:
    """Makes keys for the posts of one file that have no ids, from what they say. A repeated post gets another key."""

    def __init__(self) -> None:
        self._seen = Counter[str]()

    def of(self, author: str, at: datetime, text: str) -> str:
        """Return the next post's key. Seconds and spacing do not count, since a spreadsheet changes them.

        Neither does the order of the date's numbers, since the GM may choose another order for the same file.
        """
        day = sorted([at.year % 100, at.month, at.day])
        digest = _digest(" ".join(normalized("NFC", f"{author} {day} {at:%H:%M} {text}").split()))
        self._seen[digest] += 1
        return f"{digest} {self._seen[digest]}"


class Attachments:
    """Finds attached files among the upload's files. `export` is the path of the file that holds the posts."""

    def __init__(self, upload: Upload, export: str, left_out: Omissions) -> None:
        self._upload = upload
        self._folder = posixpath.dirname(export)
        self._left_out = left_out

    def picture_at(self, address: str) -> str | None:
        """Return the path of the upload's picture that an address names, or None.

        The address may start anywhere on the computer that made the export, so its first folders are dropped in turn.
        """
        plain = "" if is_on_the_web(address) else normalized("NFC", address[:1_000]).replace("\\", "/")
        for steps in (spelling.split("/") for spelling in (plain, unquote(plain)) if spelling):
            for start, folder in ((start, folder) for start in range(len(steps)) for folder in (self._folder, "")):
                path = posixpath.normpath(posixpath.join(folder, *steps[start:]))
                if path in self._upload and suffix_of(path) in PICTURE_SUFFIXES:
                    return path
        return None

    def attach(self, post: OldPost, address: str, name: str = "") -> None:
        """Add a picture to a post. For any other file, add a line with its name, and record why it is left out."""
        if path := self.picture_at(address):
            post.pictures.append(Picture(path))
            return
        name = name or re.split(r"[/\\]", address.partition("?")[0])[-1] or "file"
        line = as_plain_text(name)
        if is_on_the_web(address):
            line = f"[{line}]({quote(address, safe='%/:?&=#+,;@')})"
            self._left_out.add(name, ON_THE_WEB)
        else:
            self._left_out.add(name, _NOT_SENT if suffix_of(name) in PICTURE_SUFFIXES else _NOT_A_PICTURE)
        post.text += f"\n\nAttached: {line}"


def fit_to_a_table(found: Found) -> None:
    """Join the threads that are one channel, put their posts in order, and make each post fit a table's limits.

    This changes `found` in place. Posts that are repeated, empty or impossibly dated go to `left_out`, and threads with
    none left are dropped. Private text becomes a post of its own, and each key becomes a short digest.
    """
    joined: dict[str | int, OldThread] = {}
    for number, thread in enumerate(found.threads):
        if (first := joined.setdefault(thread.key or number, thread)) is not thread:
            first.posts += thread.posts
    seen: set[str] = set()
    for thread in joined.values():
        thread.key, thread.title = thread.key and _digest(thread.key), _as_name(thread.title) or "Old posts"
        kept = []
        for post in map(_tidied, thread.posts):
            if fault := _fault_in(post, seen):
                found.left_out.add(f"{post.author}, {post.at:%Y-%m-%d %H:%M}", fault)
            else:
                seen.add(post.key)
                post.at = post.at.astimezone(UTC)
                kept.append(post)
        parts = (part for post in sorted(kept, key=lambda post: post.at) for part in _by_audience(post))
        thread.posts = [piece for part in parts for piece in _pieces(part)]
    found.threads = [thread for thread in joined.values() if thread.posts]


def _tidied(post: OldPost) -> OldPost:
    """Make a post's text and author fit to store, shorten its keys, and give its time a zone. Returns the post."""
    post.key, post.reply_to = _digest(post.key), post.reply_to and _digest(post.reply_to)
    post.author, post.text = _as_name(post.author) or "Unknown", tidy_text(post.text.replace("\0", ""))
    post.at = post.at.replace(tzinfo=post.at.tzinfo or UTC, microsecond=0)
    return post


def _fault_in(post: OldPost, seen: set[str]) -> str | None:
    """Return why a post is left out, or None. `seen` has the keys of the posts that were kept."""
    if post.key in seen:
        return "The post is in the upload twice."
    if not (post.text or post.pictures):
        return "The post is empty."
    return None if 1970 <= post.at.year < 2200 else "The post’s date cannot be right."


def _by_audience(post: OldPost) -> list[OldPost]:
    """Return a post, or if some of its text is private, its public part and then its private part.

    Its pictures go with the private part, since they may have been inside the markup. If the markup cannot be taken out
    cleanly, the whole post is private.
    """
    parts = private_parts_of_import(post.text)
    if not (parts or ("\\" in post.text and has_private_markup(post.text))):
        return [post]
    public, private = split_private(post.text, parts)
    if not public or has_private_markup(public):
        return [replace(post, is_private=True)]
    return [
        replace(post, text=public, pictures=[]),
        replace(post, text="\n\n".join(private), reply_to="", is_private=True, is_continuation=True),
    ]


def _pieces(post: OldPost) -> Iterator[OldPost]:
    """Yield a post, in several pieces if it has more text or pictures than one post can."""
    if len(post.text) <= table_limits.POST and len(post.pictures) <= MOST_IMAGES:
        yield post
        return
    albums = [post.pictures[at : at + MOST_IMAGES] for at in range(0, len(post.pictures), MOST_IMAGES)]
    for number, (text, pictures) in enumerate(zip_longest(_cut(post.text), albums)):
        piece = replace(post, text=text or "", pictures=pictures or [])
        yield replace(piece, reply_to="", is_continuation=True) if number else piece


def _cut(text: str) -> Iterator[str]:
    """Yield pieces of text that each fit a post. They end at a paragraph if they can, or else at a line or a word."""
    start = 0
    while len(text) - start > table_limits.POST:
        latest = start + table_limits.POST
        places = (text.rfind(gap, start + table_limits.POST // 2, latest) for gap in ("\n\n", "\n", " "))
        end = next((place for place in places if place > 0), latest)
        yield text[start:end].strip()
        start = end
    yield text[start:].strip()


def _as_name(text: str) -> str:
    """Return text as one line that is cut to the length of a name. It may be empty."""
    return tidy_line(text[:1_000].replace("\0", ""))[: table_limits.NAME].strip()


def _digest(text: str) -> str:
    """Return the first 20 hex digits of a text's SHA-256."""
    return hashlib.sha256(text.encode()).hexdigest()[:20]
