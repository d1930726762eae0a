"""Obsidian's Admonition plug-in writes a callout as a block of code, whose language is "ad-" and the callout's type."""

import re

_MAX_DEPTH = 8
_CODE_BLOCK = re.compile(
    r"^(?P<margin>[ \t>]{0,40})(?P<fence>`{3,}|~{3,})(?P<language>[^`\n]*)$"
    r"(?P<body>.*?)(?:\n[ \t>]*(?P=fence)[`~]*[ \t]*$|\Z)",
    re.MULTILINE | re.DOTALL,
)
_LANGUAGE = re.compile(r"\s*ad-([\w-]{1,30})\s*")
_OPTION = re.compile(r"(title|collapse|icon|color):(.*)")


def as_callouts(text: str, depth: int = 0) -> str:
    """Rewrite each admonition as an ordinary callout, so that a secret or folded one is known to be private.

    `depth` is how many admonitions the text is inside. At `_MAX_DEPTH`, the text is returned as it is.
    """
    return _CODE_BLOCK.sub(lambda block: _as_callout(block, depth), text) if depth < _MAX_DEPTH else text


def _as_callout(block: re.Match[str], depth: int) -> str:
    """Return a block of code as a callout if it is an admonition, and otherwise as it is."""
    if not (kind := _LANGUAGE.fullmatch(block["language"])):
        return block[0]
    margin, options = block["margin"], dict[str, str]()
    lines = [
        line[len(margin) :] if line.startswith(margin) else line.lstrip("> \t")
        for line in block["body"].split("\n")[1:]
    ]
    while lines and (option := _OPTION.fullmatch(lines[0])) and option[1] not in options:
        options[option[1]] = option[2].strip()
        del lines[0]
    fold = "" if options.get("collapse", "none") in ("none", "open") else "-"
    callout = f"[!{kind[1]}]{fold} {options.get('title', '')}\n" + as_callouts("\n".join(lines), depth + 1)
    quoted = [f"{margin}> {line}".rstrip() for line in callout.rstrip().split("\n")]
    # Blank lines keep the text around it out of the quotation.
    return "\n".join([margin.rstrip(), *quoted, margin.rstrip()])
