"""Reading DiscordChatExporter's JSON."""

import json
from datetime import UTC, datetime

import pytest

from tableside.engine import limits
from tableside.engine.errors import Refusal
from tests.support.uploads import channel, found_in, message


def posts_of(*messages, **files):
    (thread,) = found_in({"general.json": channel(list(messages)), **files}).threads
    return thread.posts


def reasons(found):
    return {one.reason: one.examples for one in found.left_out.groups.values()}


def test_a_channel_becomes_a_thread_with_its_authors_and_dates():
    late = message(2, "*Bye*", "Ben", timestamp="2023-01-07T00:30:05.8530001+02:00")
    (thread,) = found_in({"x.json": channel([message(1, "Hello"), late], "tavern")}).threads
    assert thread.title == "tavern"
    assert [(one.author, one.text) for one in thread.posts] == [("Ann", "Hello"), ("Ben", "*Bye*")]
    assert thread.posts[1].at == datetime(2023, 1, 6, 22, 30, 5, tzinfo=UTC)
    assert thread.posts[1].html == "<p><em>Bye</em></p>\n"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_old_export_with_few_keys_is_read(encoding):
    old = {"messages": [{"timestamp": "2019-05-01T10:00:00+00:00", "content": "Hé", "author": {"name": "ann"}}] * 2}
    (thread,) = found_in({"Old.json": json.dumps(old, ensure_ascii=False).encode(encoding)}).threads
    assert thread.title == "Old"
    assert [(one.author, one.text) for one in thread.posts] == [("ann", "Hé")] * 2


def test_notices_are_left_out_and_a_dice_bot_is_kept():
    embed = {"title": "Athletics", "description": "1d20 (**17**)", "fields": [{"name": "Total", "value": "19"}]}
    command = {"name": "roll", "user": {"name": "ann", "nickname": "Ann"}}
    roll = message(2, author="Avrae", type="20", content="", embeds=[embed], interaction=command)
    found = found_in({"a.json": channel([message(1, "Pinned a message.", type="ChannelPinnedMessage"), roll])})
    (post,) = found.threads[0].posts
    assert post.text == "*Ann used /roll*\n\n> **Athletics**\n> 1d20 (**17**)\n> Total: 19"
    assert list(reasons(found).values()) == [["Ann, 2023-01-06 Pinned a message."]]


def test_a_preview_of_a_link_adds_nothing():
    embed = {"url": "https://a.test/map", "title": "Buy maps", "thumbnail": {"url": "https://a.test/t.png"}}
    assert posts_of(message(1, "See https://a.test/map", embeds=[embed]))[0].text == "See https://a.test/map"


def test_authors_are_told_apart_by_id_and_name():
    users = [
        {"id": "hook", "name": "Queen", "nickname": "Queen", "isBot": True},
        {"id": "hook", "name": "Marta", "nickname": "Queen", "isBot": True},
        {"id": "1", "name": "sam_a", "nickname": "Sam"},
        {"id": "2", "name": "sam_b", "nickname": "Sam"},
    ]
    posts = posts_of(*(message(number) | {"author": user} for number, user in enumerate(users)))
    assert [one.author for one in posts] == ["Queen", "Marta", "Sam (sam_a)", "Sam (sam_b)"]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("> Who?\nMe.", "> Who?\n\nMe."),
        (">>> One\nTwo", "> One\n> Two"),
        ("<@!7> <:skull:123> `<@7>`", "@Benny :skull: `<@7>`"),
        ("She left.\n---\nDawn.\n===\n```\na\n---\n```", "She left.\n\n---\nDawn.\n\n===\n```\na\n---\n```"),
        ("A\0B", "AB"),
    ],
)
def test_discords_markdown_keeps_its_meaning(typed, expected):
    assert posts_of(message(1, typed, mentions=[{"id": "7", "name": "ben", "nickname": "Benny"}]))[0].text == expected


def test_pictures_are_found_by_windows_paths_and_other_files_are_named():
    files = [
        {"url": "general.json_Files\\map-1.png", "fileName": "map.png"},
        {"url": "https://cdn.test/a b.png?x=1", "fileName": "far_away.png"},
        {"url": "general.json_Files\\song.mp3", "fileName": "song.mp3"},
    ]
    export = channel([message(1, "Look", attachments=files)])
    found = found_in({"Out/general.json": export, "Out/general.json_Files/map-1.png": b"picture"})
    (post,) = found.threads[0].posts
    assert [one.path for one in post.pictures] == ["Out/general.json_Files/map-1.png"]
    assert post.text == "Look\n\nAttached: [far\\_away.png](https://cdn.test/a%20b.png?x=1)\n\nAttached: song.mp3"
    assert list(reasons(found).values()) == [["far_away.png"], ["song.mp3"]]


def test_the_parts_of_a_channel_are_joined_in_order_without_repeats():
    parts = {
        "a [part 10].json": channel([message(2), message(3)]),
        "a [part 9].json": channel([message(1), message(2)]),
    }
    (thread,) = found_in(parts).threads
    assert [one.text for one in thread.posts] == ["Post 1", "Post 2", "Post 3"]


def test_a_post_past_the_limits_is_split_and_loses_nothing():
    paragraphs = [f"{number} {'word ' * 999}end" for number in range(12)]
    pictures = {f"{number}.png": b"picture" for number in range(13)}
    posts = posts_of(message(1, "\n\n".join(paragraphs), attachments=[{"url": name} for name in pictures]), **pictures)
    assert [one.is_continuation for one in posts] == [False, True]
    assert len(posts[0].text) <= limits.POST
    assert "\n\n".join(one.text for one in posts).split("\n\n") == paragraphs
    assert [len(one.pictures) for one in posts] == [12, 1]


@pytest.mark.parametrize("damaged", [channel(3)[:-40], channel([message(1, timestamp="soon")])], ids=["cut", "date"])
def test_a_damaged_export_refuses_the_whole_upload(damaged):
    with pytest.raises(Refusal, match="“a\\.json” is damaged or cut short"):
        found_in({"a.json": damaged, "Marta.md": "A widow."})


def test_other_files_are_only_left_out():
    found = found_in({"data.json": "{", "loot.csv": "item,price,weight\n", "a.xlsx": "x", "Marta.md": "A widow."})
    assert len(found.notes) == 1
    assert list(reasons(found).values()) == [["data.json"], ["loot.csv"], ["a.xlsx"]]


def test_an_upload_with_nothing_to_import_says_why():
    with pytest.raises(Refusal, match=r"nothing to import\.\nposts\.xlsx: Save the spreadsheet as CSV"):
        found_in({"posts.xlsx": "x"})
