"""Reading the JSON Lines that forum-dl writes, from phpBB, Discourse, XenForo and other forums."""

from collections.abc import Iterator
from contextlib import closing
from datetime import datetime
from typing import Any
from urllib.parse import urljoin, urlsplit

import msgspec

from tableside.engine.errors import Refusal
from tableside.engine.text import quoted
from tableside.importers import html, limits
from tableside.importers.found import Found, OldPost, OldThread, Omissions, Picture
from tableside.importers.posts import ON_THE_WEB, Attachments, ContentKeys, check_count, is_on_the_web
from tableside.importers.upload import Unreadable, Upload

_SMILEY_CLASSES = {"smilies", "smilie", "emoji"}
_NO_DATE = "The post has no date, so it is given the date of the post beside it."


class _Item(msgspec.Struct, gc=False):
    """A board, a thread, a post or a file. `path` is the ids of its boards and thread, and `subpath` is its own."""

    path: tuple[str | int, ...] = ()
    subpath: tuple[str | int, ...] = ()
    url: str = ""
    title: str | None = None
    author: str | None = None
    creation_time: datetime | None = None
    content: str | None = None
    # Where forum-dl saved a file.
    os_path: str | None = None


class _Line(msgspec.Struct, gc=False):
    type: str
    item: _Item


def read_forum(upload: Upload, path: str, found: Found) -> None:
    """Add each of a forum's topics to `found` as a thread.

    Raises `Unreadable` for a file that is of another kind, is too large or is not Unicode. Raises `Refusal` for one
    that is damaged or has too many posts.
    """
    attachments = Attachments(upload, path, found.left_out)
    titles: dict[tuple[Any, ...], str] = {}
    topics: dict[tuple[Any, ...], list[_Item]] = {}
    saved: dict[str, str] = {}
    count = 0
    with closing(upload.lines(path, limits.POSTS_BYTES)) as lines:
        for line in _decoded(lines, path):
            item = line.item
            if line.type == "thread":
                titles[item.path] = item.title or ""
            elif line.type == "post":
                check_count(count := count + 1)
                topics.setdefault(item.path, []).append(item)
            elif line.type == "file" and (picture := attachments.picture_at(item.os_path or "")):
                saved[item.url] = picture
            elif line.type not in ("file", "board"):
                found.left_out.add(line.type, "The line is of a type that forum-dl does not write.")
    for topic, items in topics.items():
        site = _host(items[0].url)
        title = titles.get(topic) or path.rpartition("/")[2].rpartition(".")[0]
        thread = OldThread(key=f"forum {site} {topic}" if site and topic else "", title=title)
        thread.posts = list(_posts(items, thread, saved, found.left_out))
        found.threads.append(thread)


def _decoded(lines: Iterator[str], path: str) -> Iterator[_Line]:
    """Parse each line that is not blank. Another kind of file raises `Unreadable`, and a damaged one `Refusal`."""
    decoder, is_first = msgspec.json.Decoder(_Line, strict=False), True
    for number, text in enumerate(lines, 1):
        if text.isspace() or not text:
            continue
        try:
            yield decoder.decode(text)
        except (msgspec.MsgspecError, RecursionError) as error:
            if is_first and '"item"' not in text:
                raise Unreadable("The file is not JSON Lines from forum-dl, or is damaged.") from None
            cause = f"{quoted(path)} is damaged or cut short at line {number:,} ({error})."
            raise Refusal(f"{cause} Download the forum again.") from None
        is_first = False


def _posts(items: list[_Item], thread: OldThread, saved: dict[str, str], left_out: Omissions) -> Iterator[OldPost]:
    """Yield one topic's posts. `saved` gives the upload's path for each picture's address.

    A post with no date takes its neighbour's. If none has a date, all are left out.
    """
    keys, at = ContentKeys(), next((one.creation_time for one in items if one.creation_time), None)
    for item in items:
        name = f"{item.author or 'Unknown'}, in {thread.title}"
        if (at := item.creation_time or at) is None:
            left_out.add(name, "No post in this topic has a date.")
            continue
        if not item.creation_time:
            left_out.add(name, _NO_DATE)
        author, content = item.author or "", item.content or ""
        key = f"{thread.key} {item.subpath}" if thread.key and item.subpath else keys.of(author, at, content)
        text, pictures = _converted(content, item.url, saved, left_out)
        yield OldPost(key=key, author=author, at=at, text=text, pictures=pictures)


def _converted(content: str, base: str, saved: dict[str, str], left_out: Omissions) -> tuple[str, list[Picture]]:
    """Return a post's HTML as Markdown, and those of its pictures that are in the upload. The others become links.

    Text that a browser would hide is marked as private. `base` is the post's own address, which relative addresses
    start from.
    """
    soup, pictures = html.parse(content), []
    for link in soup.find_all("a"):
        address = _absolute(base, str(link.get("href", "")))
        link.attrs = {"href": address} if is_on_the_web(address) or address.startswith("mailto:") else {}
    for image in soup.find_all("img"):
        address, words = _absolute(base, str(image.get("src", ""))), str(image.get("alt", ""))
        classes = set(image.get_attribute_list("class"))
        if "avatar" in classes:
            image.extract()
        elif classes & _SMILEY_CLASSES:
            image.replace_with(words)
        elif address in saved:
            pictures.append(Picture(saved[address], words))
            image.extract()
        elif is_on_the_web(address):
            left_out.add(address, ON_THE_WEB)
            label = f"Picture: {words}" if words else "Picture"
            image.replace_with(label if image.find_parent("a") else soup.new_tag("a", href=address, string=label))
        else:
            left_out.add(words or address, "The picture is not in the upload.")
            image.replace_with(words)
    hidden = [html.to_markdown(one) for one in html.take_hidden(soup, is_post=True)]
    private = [f"[private]\n{text}\n[/private]" for text in hidden if text]
    return "\n\n".join([html.to_markdown(soup), *private]), pictures


def _absolute(base: str, address: str) -> str:
    """Return an address as seen from `base`, or "" if it is malformed."""
    try:
        return urljoin(base, address).replace(" ", "%20")
    except ValueError:
        return ""


def _host(address: str) -> str:
    """Return a URL's host with any port, or "" if it has none or is malformed."""
    try:
        return urlsplit(address).netloc
    except ValueError:
        return ""
