"""What Markdown files, text files and saved web pages become."""

import pytest

from tableside.engine import limits
from tableside.importers.found import Picture
from tableside.render import checks, markdown
from tests.support.uploads import found_in

OTHERS = {"People/Marta.md": "", "Room D4.md": "", "Secret: the heir.md": "", "maps/The mill.png": "x", "Map.pdf": "x"}


def notes_in(files):
    return {note.path: note for note in found_in(files).notes}


def note_of(text, name="Note.md"):
    return notes_in({name: text} | OTHERS)[name]


@pytest.mark.parametrize(
    ("front", "aliases", "tags", "for_the_gm"),
    [
        ("aliases:\n- The widow\n- No\ntags: [npc, '#mill']", ["The widow", "No"], ["npc", "mill"], ""),
        ("Alias: The widow, 007\ntags: #npc #mill\ncssclasses: wide", ["The widow", "007"], ["npc", "mill"], ""),
        ("role: the killer\ntags:\n  - npc\nson: '[[Marta]]'", [], ["npc"], "role: the killer\nson: '[[Marta]]'"),
        ("aliases: [unclosed\ntags: npc", [], ["npc"], "aliases: [unclosed"),
        ("aliases: [a|b, Widow]", ["Widow"], [], "aliases: [a|b, Widow]"),
        ("", [], [], ""),
    ],
)
def test_front_matter_gives_aliases_and_tags_and_the_rest_is_the_gms(front, aliases, tags, for_the_gm):
    note = note_of(f"---\n{front}\n---\n# Note\n\nKeeps bees.")
    assert (note.text, note.aliases, note.tags, note.gm_text) == ("Keeps bees.", aliases, tags, for_the_gm)


@pytest.mark.parametrize(
    ("typed", "converted"),
    [
        ("> [!warning] Bees\n> They sting.", "> **Bees**\n> They sting."),
        ("> [!read-aloud]+\n> > [!tip]\n> > Run.", "> **Read aloud**\n> > **Tip**\n> > Run."),
        ("```ad-tip\ntitle: Bees\ncollapse: open\nThey\n\nsting.\n```", "> **Bees**\n> They\n>\n> sting."),
        ("She ==lies==. ^a1b2c3", "She **lies**."),
        ("- [ ] rope\n- [x] oil", "- ☐ rope\n- ☑ oil"),
        ("Bees[^1] and wasps^[Few.]\n\n[^1]: Many.", "Bees\\[1\\] and wasps (Few.)\n\n\\[1\\]: Many."),
        ("<b>Bees</b><br>and <span style='color:red'>wasps</span> &amp; <name>", "**Bees**\nand wasps & <name>"),
        ("<table><tr><th>d6</th></tr><tr><td>Rat</td></tr></table>", "| d6 |\n| --- |\n| Rat |"),
        ("[b]Bees[/b]", "**Bees**"),
        ("[[Marta|the widow]] [[People/Marta]] [[Marta#Past]]", "[[Marta|the widow]] [[People/Marta]] [[Marta#Past]]"),
        ("![[Marta#Past]] [[Marta.md]]", "[[Marta#Past]] [[Marta]]"),
        ("[the *widow*](People/Marta.md#Her%20past)", "[[Marta#Her past|the widow]]"),
        ("[Nobody](../Nobody%20here.md)", "[[Nobody here|Nobody]]"),
        ("[[Room D4]] [[Room D6]] [[1d6]] [here](<Room D4.md>)", "[[:Room D4]] [[:Room D6]] [[1d6]] [[:Room D4|here]]"),
        ("[[Secret: the heir]]", "[[:Secret: the heir]]"),
        ("[The map][1]\n\n[1]: https://maps.test/a", "[The map](https://maps.test/a)"),
        ("![A mill|300](https://maps.test/a.png)", "[A mill](https://maps.test/a.png)"),
        ("[[ ]] and [[a", "\\[[ ]] and \\[[a"),
    ],
)
def test_markup_is_converted(typed, converted):
    note = note_of(typed)
    assert (note.text, note.gm_text) == (converted, "")
    assert checks.fault_in_brackets(note.text) is None


@pytest.mark.parametrize(
    "text",
    [
        "---\nShe keeps bees.\n\n---\nAnd wasps.",
        "`> [!note]` and `![[a.png]]`, `==a==`, `<br>`",
        "```\n%%a%% [b](c.md) ^d1\n```",
        "````md\n```ad-secret\nAn example\n```\n````",
        "[laughs](not for long) if a == b == c",
    ],
)
def test_code_and_what_only_looks_like_markup_is_left_alone(text):
    assert note_of(text).text == text


@pytest.mark.parametrize(
    ("name", "hidden"),
    [
        ("Note.md", "%%His mother ![[The mill.png]]%%"),
        ("Note.md", "<!-- His mother ![](maps/The%20mill.png) -->"),
        ("Note.md", "> > [!secret]\n> > His mother ![[The mill.png]]"),
        ("Note.md", "> [!warning]- Spoiler\nHis mother ![[The mill.png]]"),
        ("Note.md", "\t> [!secret]\n\t> His mother ![[The mill.png]]"),
        ("Note.md", "```ad-secret\nWho?\n\nHis mother ![[The mill.png]]\n```"),
        ("Note.md", "~~~ad-note\ntitle: Who\ncollapse: closed\nHis mother ![[The mill.png]]\n~~~"),
        ("Note.md", '<div class="secret">His mother <img src="maps/The mill.png"></div>'),
        ("Note.txt", "[private=Ann]His mother ![[The mill.png]][/private]"),
        ("Note.html", '<div style="DISPLAY:none">His mother <img src="maps/The%20mill.png"></div>'),
        ("Note.html", '<section class="a secret"><p>His mother</p><img src="maps/The mill.png"></section>'),
        ("Note.html", '<!-- His mother <img src="maps/The mill.png"> -->'),
        ("Note.html", '<p>[Private to GM: His mother <img src="maps/The mill.png">]</p>'),
    ],
)
def test_hidden_text_and_its_pictures_go_to_the_gm_only_part(name, hidden):
    note = note_of(f"Bees.\n\n{hidden}\n\nWasps.", name)
    assert (note.text.split(), note.pictures) == (["Bees.", "Wasps."], [])
    assert "His mother" in note.gm_text
    assert note.gm_pictures == [Picture("maps/The mill.png")]


@pytest.mark.parametrize(
    "typed",
    [
        "> [!secret]\n> His mother\n## Wasps",
        "- > [!secret]\n  > His mother\n- Wasps",
        "```ad-gm\nHis mother\n```\nWasps",
        "````ad-note\nWasps\n```ad-secret\nHis mother\n```\n````",
        "> Wasps\n> ~~~ad-secret\n> His mother\n> ~~~",
    ],
)
def test_what_stands_beside_a_secret_callout_stays_public(typed):
    note = note_of(typed)
    assert ("Wasps" in note.text, "mother" in note.text, "mother" in note.gm_text) == (True, False, True)


def test_a_comment_inside_a_link_is_the_gms():
    note = note_of("[[Marta|the widow%%a witch%%]] ![[The mill.png|%%her lair%%]]")
    assert ("witch" in note.text, note.gm_text) == (False, "a witch\n\nher lair")
    assert (note.links, note.pictures) == ({"Marta": "People/Marta.md"}, [Picture("maps/The mill.png")])


def test_a_comment_says_under_which_heading_it_stood():
    assert note_of("## Past\nA widow. %%Twice.%%").gm_text == "**Under “Past”**\n\nTwice."


def test_pictures_keep_their_places_and_other_files_are_named_to_the_gm():
    found = found_in({"Note.md": "A ![[the mill.PNG|The mill|300]] B ![[Lost.png]] [[Map.pdf|the map]]"} | OTHERS)
    note = next(one for one in found.notes if one.title == "Note")
    assert (note.text, note.pictures) == ("A ![](picture:0) B  the map", [Picture("maps/The mill.png", "The mill")])
    assert note.gm_text == "Not imported: Lost.png and Map.pdf"
    assert [one.examples for one in found.left_out.groups.values()] == [["Lost.png"], ["Map.pdf"]]


@pytest.mark.parametrize("name", ["Rules.md", "Rules.html"])
def test_bbcode_and_links_are_read_in_any_kind_of_note(name):
    typed = (
        "[b]Ask[/b] [[Marta|her]] [url=https://a.test/b_c]first[/url] [img]maps/The mill.png[/img][list][*]Go[/list]"
    )
    note = note_of(typed, name)
    assert note.text == "**Ask** [[Marta|her]] [first](https://a.test/b_c) ![](picture:0)\n\n- Go"
    assert note.links == {"Marta": "People/Marta.md"}


@pytest.mark.parametrize("name", ["Note.md", "Note.html"])
def test_every_drawing_and_pdf_is_reported(name):
    typed = 'A<svg><text>Map</text></svg><embed src="Deed.pdf#page=2"><object data="Seal.svg"></object>'
    found = found_in({name: typed, "Seal.svg": "<svg/>"})
    assert (found.notes[0].text, found.notes[0].gm_text) == ("A", "Not imported: Deed.pdf and Seal.svg")
    inside, not_sent, sent = found.left_out.groups.values()
    assert (inside.examples, not_sent.examples, sent.examples) == ([name], ["Deed.pdf"], ["Seal.svg"])
    assert "SVG" in sent.reason


def test_a_private_tag_with_phpbbs_id_goes_whole_to_the_gm():
    assert note_of("Bees. [private:3k2jx]A witch.[/private:3k2jx]").text == "Bees."


def test_a_picture_in_an_html_table_is_kept():
    note = note_of('<table><tr><td><img src="maps/The mill.png"></td></tr></table>', "Note.html")
    assert note.pictures == [Picture("maps/The mill.png")]


def test_a_link_means_the_nearest_of_two_notes_with_one_name():
    text = "[[Marta]] [[people/marta]] [her](../People/Marta.md)"
    notes = notes_in({"V/People/Marta.md": "", "V/Ships/Marta.md": "", "V/Ships/Log.md": text})
    ship, widow = "V/Ships/Marta.md", "V/People/Marta.md"
    assert notes["V/Ships/Log.md"].links == {"Marta": ship, "people/marta": widow, "Marta|2": widow}


@pytest.mark.parametrize(
    ("paths", "folders"),
    [
        (["Vault/Home.md", "Vault/People/Nobles/Ida.md"], ["", "People/Nobles"]),
        (["People/Ida.md", "People/Marta.md"], ["People", "People"]),
        (["Home.md", "People/Nobles/Ida.md"], ["", "People/Nobles"]),
    ],
)
def test_folders_are_kept_without_the_vaults_own(paths, folders):
    assert [note.folder for note in notes_in(dict.fromkeys(paths, "Text")).values()] == folders


def test_a_saved_web_page_is_read_in_its_own_encoding():
    page = (
        "<!-- saved from url=(0023)https://wiki.test/marta --><html><head><meta charset=windows-1252>"
        "<title>Marta [NPC]</title><style>p {}</style></head><body><nav>Menu</nav><h2>Café</h2>"
        '<p class="overflow-hidden">2 * 3 <a href="/mill">mill</a> <img src="./a_files/b.png"></p></body></html>'
    )
    files = {"a.html": page.encode("cp1252"), "a_files/b.png": "x", "a_files/ad.html": "Buy"}
    (note,) = found_in(files).notes
    assert (note.title, note.gm_text) == ("Marta (NPC)", "")
    assert note.text == "## Café\n\n2 \\* 3 [mill](https://wiki.test/mill) ![](picture:0)"


@pytest.mark.parametrize(
    "text",
    [
        "\n\n".join(f"word{number} " * 20 for number in range(700)),
        " ".join(f"word{number} [[a b {number}]]" for number in range(700)),
        "```\n" + "\n".join(f"word{number} %% {'a' * 99}" for number in range(700)) + "\n```",
        "%%" + "\n".join(f"word{number} " * 20 for number in range(700)) + "%%",
    ],
    ids=["paragraphs", "links", "code", "a comment"],
)
def test_a_long_note_goes_on_to_more_pages_and_loses_nothing(text):
    first, second, *_ = notes = found_in({"Log.md": text}).notes
    forward, back = (note.gm_links if text.startswith("%%") else note.links for note in (first, second))
    assert (second.title, forward["Log (2)"], back["Log"]) == ("Log (2)", second.path, first.path)
    parts = [part for note in notes for part in (note.text, note.gm_text)]
    assert [word for part in parts for word in part.split() if "word" in word] == [
        word.strip("%") for word in text.split() if "word" in word
    ]
    assert max(map(len, parts)) <= limits.POST
    assert max(len(markdown.links(part)) for part in parts) <= limits.LINKS
    assert not any(checks.why_not_public(note.text) for note in notes)


@pytest.mark.parametrize("public", ["Keeps bees.", "Keeps bees. " * 5_000], ids=["one page", "two pages"])
def test_a_long_secret_leaves_no_trace_in_the_public_text(public):
    plain = [note.text for note in found_in({"Log.md": public}).notes]
    notes = found_in({"Log.md": f"{public}\n\n%%{'She lies. ' * 11_000}%%"}).notes
    assert [note.text for note in notes] == plain + [""] * (3 - len(plain))
    assert notes[1].gm_links["Log (3)"] == notes[2].path


def test_a_thirteenth_picture_starts_a_page_and_a_link_to_its_heading_leads_there():
    faces = "\n\n".join(f"## Face {number}\n![[{number}.png]]" for number in range(1, 14))
    notes = notes_in({"Faces.md": faces, "A.md": "[[Faces#Face 13]]"} | {f"{n}.png": "x" for n in range(1, 14)})
    assert [len(notes[path].pictures) for path in ("Faces.md", "Faces.md#2")] == [12, 1]
    assert notes["A.md"].links == {"Faces#Face 13": "Faces.md#2"}


def test_a_callout_for_the_gm_is_headed_in_capitals():
    assert note_of("> [!gm]\n> A trap.").gm_text.startswith("> **GM**")
