"""Converting one note's links and pictures.

Each is swapped for a numbered placeholder while the rest of the note is converted, so that no other step changes it.
"""

import posixpath
import re
from typing import NamedTuple
from urllib.parse import quote, unquote

from tableside.engine import limits
from tableside.engine.text import fold, listed, tidy_line
from tableside.importers.found import Omissions, Picture
from tableside.importers.note_markup import replace_outside_code, without_noncharacters
from tableside.importers.posts import as_plain_text, is_on_the_web
from tableside.importers.upload import PICTURE_SUFFIXES, suffix_of
from tableside.importers.vault import NOTE_SUFFIXES, Vault
from tableside.render import headings, markdown
from tableside.render.checks import fault_in_brackets
from tableside.render.private_tags import private_parts

# In a converted note, the first follows a link to another note, and the second stands for a picture. Each has a number.
TARGET_MARK, PICTURE_MARK = re.compile("\ufde4([0-9]+)\ufde5"), re.compile("\ufde2([0-9]+)\ufde3")
# This stands for a converted link until `put_back`.
_PLACEHOLDER = re.compile("\ufde0([0-9]+)\ufde1")

_WIKI_LINK = re.compile(r"(?<!\\)(!?)\[\[([^\[\]\n]{1,1000})\]\]")
_LABEL = r"\[((?:\\.|[^\[\]\\]|\[[^\[\]\n]{0,200}\]){0,1000})\]"
_TITLE = r"""(?: +(?:"[^"\n]{0,500}"|'[^'\n]{0,500}'))?"""
_ADDRESS = rf"\( ?(<[^<>\n]{{0,2000}}>|(?:[^()\n]|\([^()\n]{{0,200}}\)){{0,2000}}?){_TITLE} ?\)"
_PICTURE, _LINK = re.compile(rf"(?<!\\)!{_LABEL}{_ADDRESS}"), re.compile(rf"(?<!\\){_LABEL}{_ADDRESS}")
_DEFINITION = re.compile(
    rf"^ {{0,3}}\[([^\[\]\n]{{1,200}})\]: +(<[^<>\n]+>|[^\s]*[/.:#][^\s]*\w/?){_TITLE} *$", re.MULTILINE
)
_REFERENCE = re.compile(r"(?<!\\)\[([^\[\]\n]{0,200})\](?:\[([^\[\]\n]{0,200})\]|(?![(:]))")
_DATA_ADDRESS = re.compile(r"\bdata:image/[\w.+-]{1,20}[;,][^\s<>()]*")
_SCHEME = re.compile("[a-zA-Z][a-zA-Z0-9+.-]{1,20}:(?! )")
_ATTACHMENT_SUFFIXES = (*PICTURE_SUFFIXES, ".svg", ".bmp", ".pdf", ".mp3", ".ogg", ".wav", ".mp4", ".webm", ".canvas")
_LONGEST_LABEL = 200

_ON_THE_WEB = "The picture is on the web, and an import fetches nothing. The page links to it."
_NOT_SENT = "A note shows this file, but it is not in the upload. Import the whole folder, with its pictures."
_INSIDE_THE_NOTE = "The picture is stored inside the note’s own file. Save it as PNG, and add it to the page."
_NO_PICTURE = "A note shows this file, but a page can show only pictures such as PNG and JPEG."


class Target(NamedTuple):
    """The file that a link leads to, and the heading in it, if any."""

    path: str
    heading: str


def as_title(name: str) -> str:
    """Return a file's name or a web page's title as a page's title, which is short and has no [, ] or |."""
    return tidy_line(name[:1_000].translate(str.maketrans("[]|", "()-")))[: limits.NAME].strip() or "Untitled"


class NoteLinks:
    """The links and pictures of the note at `path`. `targets` and `pictures` are in the order of their marks."""

    def __init__(self, path: str, vault: Vault, left_out: Omissions) -> None:
        self.targets: list[Target] = []
        self.pictures: list[Picture] = []
        self._path = path
        self._vault = vault
        self._left_out = left_out
        self._held: list[str] = []
        self._missing: dict[str, None] = {}

    def take_wiki_links(self, text: str) -> str:
        """Swap each `[[link]]` and `![[embed]]` outside code for a placeholder, or for a picture's mark.

        An embedded note becomes a link to that note. Every `data:image` address is also cut down to "data:".
        """
        return replace_outside_code(_WIKI_LINK, self._wiki_link, _DATA_ADDRESS.sub("data:", text))

    def take_markdown_links(self, text: str) -> str:
        """Swap each `[link](address)` and `![picture](address)` for a placeholder, and escape stray double brackets."""
        text = replace_outside_code(_PICTURE, self._markdown_picture, _without_references(text))
        text = replace_outside_code(_LINK, self._markdown_link, text)
        return replace_outside_code(re.compile(r"(?<!\\)\[(?=[\[\ufde0])"), lambda found: "\\[", text)

    def put_back(self, text: str) -> str:
        """Replace the placeholders with our own Markdown."""
        return _PLACEHOLDER.sub(lambda found: self._held[int(found[1])], text)

    def missing_files(self) -> str:
        """Return a sentence for the GM that names the files which the note showed and the page cannot, or ""."""
        return f"Not imported: {listed(map(as_plain_text, self._missing))}" if self._missing else ""

    def _hold(self, converted: str) -> str:
        """Keep some finished Markdown for `put_back`, and return its placeholder."""
        self._held.append(converted)
        return f"\ufde0{len(self._held) - 1}\ufde1"

    def _wiki_link(self, found: re.Match[str]) -> str:
        """Return what replaces one `[[link]]` or embed. Private markup and rolls are kept as they were typed."""
        name, _, label = (tidy_line(part) for part in found[2].replace("\\|", "|").partition("|"))
        if not name or private_parts(label):
            return found[0]
        # A file's name can have a # in it.
        files = ((one, heading, self._find(one, is_relative=False)) for one, heading in headings.readings(name))
        file, heading, path = next((one for one in files if one[2]), (name.partition("#")[0], "", None))
        if _is_attachment(file, path):
            return self._attachment(file, path, label, is_embedded=bool(found[1]))
        typed = f"[[{found[2]}]]"
        if not path and private_parts(typed):
            return found[0]
        if not path and markdown.inline_rolls(typed) and not fault_in_brackets(typed, is_rolled=False):
            return found[1] + self._hold(typed)
        return self._link(re.sub(r"(?<=.)\.md(?=#|$)", "", name), label, Target(path, heading) if path else None)

    def _markdown_picture(self, found: re.Match[str]) -> str:
        """Return what replaces one `![picture](address)`: a picture's mark, a link, or only its words.

        A picture that is on the web or inside the note is recorded as left out.
        """
        label, address = _plain(found[1]), found[2].strip("<> ")
        if is_on_the_web(address):
            self._left_out.add(address, _ON_THE_WEB)
            return self._hold(f"[{as_plain_text(_description(label)) or 'Picture'}]({_safe(address)})")
        if address == "data:":
            self._left_out.add(self._path, _INSIDE_THE_NOTE)
            return as_plain_text(label)
        file, _, path = self._file_at(address)
        if path and not _is_attachment(file, path):
            return self._link_to_file(address, label)
        return self._attachment(file, path, label, is_embedded=True)

    def _markdown_link(self, found: re.Match[str]) -> str:
        """Return what replaces one `[link](address)`. A link to the web, a note or a picture is kept.

        Any other becomes plain words, and text that only looks like a link is left as it is.
        """
        # Our links hold only words, so a picture or a link inside one goes before it.
        inner = re.compile(f"{_PLACEHOLDER.pattern}|{PICTURE_MARK.pattern}")
        before, label = "".join(one[0] for one in inner.finditer(found[1])), inner.sub("", found[1]).strip()
        address = found[2].strip("<> ")
        address = f"https://{address}" if address.startswith("www.") else re.sub("^//", "https://", address)
        if "\n\n" in label:
            return found[0]
        if is_on_the_web(address) or address.lower().startswith("mailto:"):
            return before + self._hold(f"[{label}]({_safe(address)})" if label else f" <{_safe(address)}>")
        if address.strip("#") == "" or address.lower().startswith(("javascript:", "data:")):
            return before + label
        if _SCHEME.match(address):
            return f"{before}{label} ({as_plain_text(address)})"
        file, _, path = self._file_at(address)
        if before and not label and (_is_attachment(file, path) or not path):
            return before
        # It is more likely an aside, as in "[laughs](not for long)".
        if not path and " " in found[2] and not suffix_of(file):
            return found[0]
        if _is_attachment(file, path):
            return before + self._attachment(file, path, _plain(label), is_embedded=False)
        return before + self._link_to_file(address, _plain(label))

    def _find(self, file: str, *, is_relative: bool) -> str | None:
        """Return the path of the file with a name, or None. An empty name means the note itself."""
        return self._vault.find(file, self._path, is_relative=is_relative) if file else self._path

    def _file_at(self, address: str) -> tuple[str, str, str | None]:
        """Return the file's name and the heading in a relative address, and that file's path if there is one."""
        typed, _, heading = address.partition("#")
        file, heading = _decoded(typed.partition("?")[0]), _decoded(heading)
        return file, heading, self._find(file, is_relative=True) or self._find(typed, is_relative=True)

    def _link_to_file(self, address: str, label: str) -> str:
        """Return a link for a relative address. It names no folder, since the folder's name may be a secret."""
        file, heading, path = self._file_at(address)
        name = posixpath.basename((path or file).rstrip("/"))
        title = as_title(posixpath.splitext(name)[0] if suffix_of(name) in NOTE_SUFFIXES else name) if file else ""
        name = f"{title}#{as_title(heading)}" if heading else title
        return self._link(name, label, Target(path, heading) if path else None)

    def _link(self, name: str, label: str, target: Target | None) -> str:
        """Return the placeholder for a link to a name, and add any `target` to `targets`.

        A name that cannot be linked to is turned into a title, and a label that is too long goes before the link.
        """
        if len(name) > 2 * limits.NAME or not markdown.can_link_to(name):
            name, label = as_title(posixpath.basename(name.partition("#")[0])), label or name
        words, label = (f"{as_plain_text(label)} ", "") if len(label) > _LONGEST_LABEL else ("", label)
        link = markdown.link_to(name, label.translate(str.maketrans("[]", "()")))
        # A title such as "Secret: the heir" would be taken for a forum's private line.
        if link.startswith(f"[[{name}") and private_parts(link):
            link = f"[[:{link[2:]}"
        if target:
            self.targets.append(target)
            link += f"\ufde4{len(self.targets) - 1}\ufde5"
        return words + self._hold(link)

    def _attachment(self, file: str, path: str | None, label: str, *, is_embedded: bool) -> str:
        """Add a picture to `pictures`, and return its mark.

        For a missing file or any other kind, return only the link's words, and note the file for `missing_files`.
        """
        name = posixpath.basename(file)
        if path and suffix_of(path) in PICTURE_SUFFIXES:
            self.pictures.append(Picture(path, _description(label)))
            return f"{'' if is_embedded else as_plain_text(label) + ' '}\ufde2{len(self.pictures) - 1}\ufde3"
        if not path:
            self._left_out.add(name, _NOT_SENT if suffix_of(name) in ("", *PICTURE_SUFFIXES) else _NO_PICTURE)
        self._missing[name] = None
        return as_plain_text(_description(label) or ("" if is_embedded else name))


def _is_attachment(file: str, path: str | None) -> bool:
    """Whether a link is to a file that is no note. `path` is None if the upload lacks that file."""
    return suffix_of(path) not in NOTE_SUFFIXES if path else suffix_of(file) in _ATTACHMENT_SUFFIXES


def _description(label: str) -> str:
    """Return what a picture's label says of it, without the size that Obsidian allows there, such as "|300"."""
    words = (one for one in label.split("|") if not re.fullmatch(r"\s*[0-9]+(?:x[0-9]+)?\s*", one))
    return tidy_line(" ".join(words))[: limits.SENTENCE]


def _plain(label: str) -> str:
    """Return a Markdown link's words without their emphasis and escapes, which our links would show as typed."""
    return tidy_line(re.sub(r"\\(\W|_)|[*`]|~~|\b_|_\b|[\ufde0\ufde2][0-9]+.", lambda found: found[1] or "", label))


def _decoded(address: str) -> str:
    """Return a part of an address as plain text, such as "Old Marta" for "Old%20Marta"."""
    return tidy_line(without_noncharacters(unquote(address)).replace("\0", ""))


def _safe(address: str) -> str:
    """Return a web address without the characters that would end a Markdown link."""
    return re.sub(r"[\s()<>]", lambda found: quote(found[0]), address)


def _without_references(text: str) -> str:
    """Turn each link of the form `[words][1]` into `[words](address)`, and drop the definitions that were used."""
    definitions = markdown.outside_code(text, list(_DEFINITION.finditer(text)))
    addresses, used = {fold(found[1]): found[2].strip("<>") for found in definitions}, set[str]()

    def inline(found: re.Match[str]) -> str:
        if (name := fold(found[2] or found[1])) not in addresses or len(addresses[name]) > 2_000:
            return found[0]
        used.add(name)
        return f"[{found[1]}](<{addresses[name]}>)"

    if not addresses:
        return text
    text = replace_outside_code(_REFERENCE, inline, text)
    return replace_outside_code(_DEFINITION, lambda found: "" if fold(found[1]) in used else found[0], text)
