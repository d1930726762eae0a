"""Reading the JSON that DiscordChatExporter writes. Older versions leave out keys, so nearly all are optional."""

import re
from collections import defaultdict
from datetime import datetime

import msgspec

from tableside.engine.errors import Refusal
from tableside.engine.text import quoted, told_apart
from tableside.importers import limits
from tableside.importers.found import Found, OldPost, OldThread
from tableside.importers.posts import Attachments, ContentKeys, as_plain_text, check_count
from tableside.importers.upload import Unreadable, Upload
from tableside.render.from_discord import as_markdown, quotation

# The exporter gives a number for each type that it has no name for. 20 and 23 are bots' replies to commands.
_POST_TYPES = {"Default", "Reply", "ChatInputCommand", "ContextMenuCommand", "0", "19", "20", "23"}
_LOOKS_LIKE_AN_EXPORT = re.compile(rb'"(guild|channel|messages)"\s*:\s*[\[{]')


class _Part(msgspec.Struct, rename="camel", gc=False):
    pass


class _User(_Part):
    id: str | int = ""
    name: str = ""
    nickname: str | None = None
    discriminator: str | int | None = None
    is_bot: bool = False


class _File(_Part):
    url: str | None = None
    file_name: str | None = None


class _Label(_Part):
    """A sticker, or an embed's author, field or footer."""

    name: str | None = None
    value: str | None = None
    text: str | None = None


class _Embed(_Part):
    title: str | None = None
    url: str | None = None
    description: str | None = None
    author: _Label | None = None
    fields: tuple[_Label, ...] | None = None
    footer: _Label | None = None
    image: _File | None = None
    images: tuple[_File, ...] | None = None
    thumbnail: _File | None = None


class _Reference(_Part):
    message_id: str | int | None = None


class _Interaction(_Part):
    name: str = ""
    user: _User | None = None


class _Content(_Part, kw_only=True):
    """What a message says. A forwarded message has only this."""

    content: str | None = None
    attachments: tuple[_File, ...] | None = None
    embeds: tuple[_Embed, ...] | None = None
    stickers: tuple[_Label, ...] | None = None


class _Message(_Content, kw_only=True):
    timestamp: datetime
    author: _User
    id: str | int = ""
    type: str | int = "Default"
    mentions: tuple[_User, ...] | None = None
    reactions: tuple[_Part, ...] | None = None
    reference: _Reference | None = None
    interaction: _Interaction | None = None
    forwarded_message: _Content | None = None


class _Channel(_Part):
    id: str | int = ""
    name: str = ""


class _Export(_Part):
    messages: list[_Message]
    channel: _Channel = msgspec.field(default_factory=_Channel)


def read_discord(upload: Upload, path: str, found: Found) -> None:
    """Add a channel's export to `found` as a thread. Discord's own notices and reactions go to `left_out`.

    Raises `Unreadable` for another kind of JSON, and `Refusal` for an export that is damaged or has too many posts.
    """
    export = _decode(upload.utf_8(path, limits.POSTS_BYTES), path)
    check_count(len(export.messages))
    title = export.channel.name or path.rpartition("/")[2].rpartition(".")[0]
    channel = f"discord {export.channel.id or title}"
    thread, names = OldThread(key=channel, title=title), _names(export.messages)
    attachments, keys = Attachments(upload, path, found.left_out), ContentKeys()
    bots = _bots(export.messages)
    for message in export.messages:
        author, at = names[message.author.id, message.author.name], message.timestamp
        if str(message.type) not in _POST_TYPES:
            notice = " ".join(filter(None, [f"{author}, {at:%Y-%m-%d}", message.content]))
            found.left_out.add(notice, "The message is one of Discord’s own notices, such as a pin or a new member.")
            continue
        post = OldPost(key="", author=author, at=at, text=_text_of(message), is_by_bot=message.author.id in bots)
        post.key = f"{channel} {message.id or keys.of(message.author.name, at, post.text)}"
        if message.reference and message.reference.message_id:
            post.reply_to = f"{channel} {message.reference.message_id}"
        for content in filter(None, [message, message.forwarded_message]):
            _attach_files(post, content, attachments)
        if message.reactions:
            found.left_out.add(f"{author}, {at:%Y-%m-%d %H:%M}", "Reactions are not imported, but their posts are.")
        thread.posts.append(post)
    found.threads.append(thread)


def _decode(data: bytearray, path: str) -> _Export:
    """Parse an export. Raises `Unreadable` for another kind of file, and `Refusal` for one that is damaged."""
    try:
        return msgspec.json.decode(data, type=_Export)
    except (msgspec.MsgspecError, RecursionError) as error:
        if not _LOOKS_LIKE_AN_EXPORT.search(data[:2_000]):
            raise Unreadable("The file is not a JSON export from DiscordChatExporter, or is damaged.") from None
        cause = f"{quoted(path)} is damaged or cut short ({error})."
        raise Refusal(f"{cause} Export the channel again as JSON, with DiscordChatExporter.") from None


def _names(messages: list[_Message]) -> dict[tuple[str | int, str], str]:
    """Return the name to show for each author, by id and user name. That is their nickname, unless others share it."""
    users = {(one.author.id, one.author.name): one.author for one in messages}
    by_nickname = defaultdict[str, list[_User]](list)
    for user in users.values():
        by_nickname[user.nickname or user.name].append(user)
    names: dict[tuple[str | int, str], str] = {}
    for nickname, alike in by_nickname.items():
        # The voices of a proxy bot share an id, and the exporter gives them all the nickname of the first.
        if len(alike) > 1 and (len({one.id for one in alike}) == 1 or all(one.is_bot for one in alike)):
            labels = [one.name for one in alike]
        else:
            labels = told_apart(
                [nickname if len(alike) == 1 or one.name == nickname else f"{nickname} ({one.name})" for one in alike]
            )
        names |= {(one.id, one.name): label for one, label in zip(alike, labels, strict=True)}
    return names


def _bots(messages: list[_Message]) -> set[str | int]:
    """Return the ids of the bots that speak as themselves.

    Discord also calls the voices of a proxy bot bots. Those share an id, or have the discriminator 0000.
    """
    names = defaultdict[str | int, set[str]](set)
    for author in (one.author for one in messages):
        if author.is_bot and author.discriminator not in ("0000", 0):
            names[author.id].add(author.name)
    return {id for id, used in names.items() if len(used) == 1}


def _text_of(message: _Message) -> str:
    """Return a message as Markdown, with the command that it answers and the message that it forwards."""
    mentioned = {str(user.id): f"@{user.nickname or user.name}" for user in message.mentions or ()}
    paragraphs = _paragraphs(message, mentioned)
    if (command := message.interaction) and command.user:
        paragraphs.insert(0, f"*{as_plain_text(f'{command.user.nickname or command.user.name} used /{command.name}')}*")
    if message.forwarded_message:
        paragraphs.append(quotation("\n\n".join(["*Forwarded*", *_paragraphs(message.forwarded_message, mentioned)])))
    return "\n\n".join(paragraphs)


def _paragraphs(content: _Content, mentioned: dict[str, str]) -> list[str]:
    """Return a message's own words, then each embed as a quotation, and then the names of its stickers."""
    words = content.content or ""
    embeds = (_embed_text(one) for one in content.embeds or () if not _is_link_preview(one, words))
    return [
        *([as_markdown(words, mentioned)] if words else []),
        *(quotation(as_markdown(text, mentioned)) for text in embeds if text),
        *(f"Sticker: {as_plain_text(one.name)}" for one in content.stickers or () if one.name),
    ]


def _is_link_preview(embed: _Embed, words: str) -> bool:
    """Whether an embed's address is in the message's own words, so that it only previews a link."""
    return bool(embed.url and embed.url in words)


def _embed_text(embed: _Embed) -> str:
    """Return all the words of an embed, which is where dice bots put their results."""
    fields = (
        " ".join(filter(None, [(one.name or "").strip("\u200b ") and f"{one.name}:", one.value]))
        for one in embed.fields or ()
    )
    title = embed.title and (embed.title if "*" in embed.title else f"**{embed.title.strip()}**")
    lines = [embed.author and embed.author.name, title, embed.description, *fields, embed.footer and embed.footer.text]
    return "\n".join(line for line in lines if isinstance(line, str) and line)


def _attach_files(post: OldPost, content: _Content, attachments: Attachments) -> None:
    """Attach a message's files and the pictures of its embeds to a post."""
    for file in content.attachments or ():
        attachments.attach(post, file.url or "", file.file_name or "")
    for embed in content.embeds or ():
        is_preview = _is_link_preview(embed, content.content or "")
        # A link to a picture is previewed as an embed that has only a thumbnail.
        files = [embed.image, *(embed.images or ()), None if _embed_text(embed) else embed.thumbnail]
        for address in dict.fromkeys(file.url for file in files if file and file.url):
            if not is_preview or attachments.picture_at(address):
                attachments.attach(post, address)
