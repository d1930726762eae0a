"""For each game, a table that holds one of everything, and is stopped at every kind of question."""

from pathlib import Path

from tableside.discord import records
from tableside.discord.records import Copy, Progress
from tableside.tables.discord.links import DiscordUser
from tests.frozen import homebrew_moments
from tests.support.custom import FAMILIES
from tests.support.devices import code_for, link
from tests.support.homebrew import add_patterns
from tests.support.moonlands import dice
from tests.support.pictures import add_picture
from tests.support.services import WEBHOOK, Device
from tests.support.table import GameTable
from tests.support.uploads import channel, import_files

EXAMPLES = Path(__file__).parents[2] / "examples"
REACTION = "👍"
DISCORD_GM = DiscordUser(42, "gm")
DISCORD_RECORDS = {
    "channel": Progress(after=3, thread="t1", last_message=901, prompts={"q s2": Copy(7, [(901, "digest")])}),
    "channel 3": Copy(7, [(900, "digest")], label="The ford", replaces_original=True),
}
MORE_OF_YOUR_OWN = """game = "custom"
name = "More"
numbers = [{ name = "Armor", start = 0 }]
gear = [{ name = "Cloak", bonuses = [{ on = "Armor", add = 1 }] }]
playbooks = [{ name = "Thief", stats = { Slyly = 1 }, gear = "Cloak", picks = [{ name = "A trick", traits = "Parry" }] }]
moves = [{ name = "Rummage", dice = "d1", no_stat = true, results = [{ text = "Pick.", choices = [{ text = "A coin." }, { text = "A key." }] }] }]
"""


def begin(tables, game):
    """A table with heroes and a foe. A game of your own is one with opposed rolls, and more of its keys."""
    if game != "custom":
        return GameTable(tables, game, example=True)
    t = GameTable(tables, game, pack=FAMILIES["fate_dice"])
    for name in ("Ann", "Ben", "Cat"):
        t.join(name).do("take_ready")
    t.gm.do("add_pack", text=MORE_OF_YOUR_OWN), t.gm.do("add_enemy", enemy="Rival")
    return t


def link_a_device_and_discord(t):
    """Link a Discord channel with a record of what was sent there, and return a player on a second device."""
    discord = t.tables.discord
    discord.link_seat(t.id, code_for(t.gm), DISCORD_GM)
    discord.link_channel(t.id, DISCORD_GM.id, 7, "story", WEBHOOK)
    records.store(discord.read(t.id), DISCORD_RECORDS)
    return link(t.players[0])


def campaign(t):
    """What is the same in every game: pictures, pages, prep, talk, and a private scene."""
    gm, (first, *_, last) = t.gm, t.players
    hero = next(one for one in t.world.heroes() if one.seat == last.id)
    picture, portrait = add_picture(gm, "A ford"), add_picture(last, "A face", "blue")
    last.do("likeness", character=hero.id, portrait=portrait), last.do("seat_likeness", emblem="cat", colour="teal")
    gm.do("write_page", title="The ford", text="Waist deep.", gm_text="Eels.", images=[picture])
    first.do("write_page", title="The ford", text=f"Neck deep, says [[{hero.name}]].")
    (
        gm.do("write_page", title="A letter", text="Come alone.", secret=True),
        gm.do("show_page", page="A letter", to=[last.id]),
    )
    gm.do("prepare_scene", title="The far bank", text="Beyond [[The ford]].", notes="Quiet.", image=picture)
    gm.do("show_on_screen", image=picture), gm.do("add_seat", name="Gran")
    asked = gm.send("post", {"text": f"@{first.name}, well?", "voice": "A ferryman", "awaits": [first.id]}).seq
    (
        last.do("post", text="I wonder.", reply_to=asked, images=[portrait]),
        last.send("react", {"seq": asked, "emoji": REACTION}),
    )
    gm.do("voice_likeness", voice="A ferryman", emblem="anchor"), gm.do("clock", name="Doom", most=6, secret=True)
    for number in range(4):
        gm.do("open_thread", title=f"Room {number}", kind="talk"), gm.do("close_thread", thread=f"Room {number}")
    gm.do("open_thread", title="The cellar", cast=[hero.id], private=True)
    last.do("post", text="Nobody sees this.", thread="The cellar")
    gm.do("move_cast", cast=[hero.id], thread="t1")
    first.reader().mark_read()


def moved_in(t):
    """What a group brings and sets up: old notes and posts, people, safety tools, quiet hours and notifications."""
    gm, (first, *_, last) = t.gm, t.players
    notes = {"Places/Mill.md": "---\naliases: [The old mill]\ntags: [ruin]\n---\nIt burned. %%Arson.%%"}
    import_files(gm, notes | {"general.json": channel(3)})
    gm.do("lock_page", page="Mill"), gm.do("welcome_page", page="The ford"), gm.do("story_so_far", text="We set out.")
    gm.do("write_page", title="A draft", text="Never mind."), gm.do("delete_page", page="A draft")
    gm.do("add_person", name="The miller", about="He is covered in soot.", notes="He set the fire.")
    (
        gm.do("add_enemy", enemy=gm.choices("add_enemy", "enemy")[0], name="Old Tom"),
        gm.do("send_off", characters=["Old Tom"]),
    )
    gm.do("add_random_table", name="Weather", text="1-4 Rain\n5-6 Fog")
    gm.do("add_random_table", name="Rumours", text="The ford is up\nThe mill is haunted")
    first.do("avoid_subject", subject="Spiders", kind="veil"), gm.do("days_off", days=["sunday"], zone="Europe/Paris")
    last.do("quiet_hours", zone="Europe/Paris", start="23:00", end="07:00"), last.do("push_subscribe", **Device().args)


def two_d6(t):
    gm = t.gm

    def wolf():
        """Whoever has an action open can take no other."""
        gm.do("add_enemy", enemy="Wolf")
        return t.world.characters[-1].id

    gm.do("end_fight"), gm.do("add_pack", text=(EXAMPLES / "marsh.toml").read_text(encoding="utf-8"))
    gm.do("grapple", [6, 6], character="Footpad", target="Odile"), gm.do("let_go", character="Footpad")
    gm.do("own_move", [4, 4], move="Throw mud", character=wolf(), target="Odile")
    gm.do("call_check", characters=["Wren"], stakes="The ford")
    gm.do("attack", [6, 6], character=wolf(), target="Brannoch")
    gm.do("house_rules", ask_fate="always")
    gm.do("harm", [3], target="Wren"), gm.do("harm", [3], target="Wren", damage="5")
    for action, args in (
        ("check", {}),
        ("maneuver", {"maneuver": "Trip"}),
        ("maneuver", {"maneuver": "Hide"}),
        ("mend", {}),
        ("attack", {}),
        ("own_move", {"move": "Throw mud"}),
    ):
        gm.do(action, [3, 3], character=wolf(), **args)


def fellowship(t):
    gm, (dagna, ilvane, pim) = t.gm, t.players
    gm.do("show", character="The Ashen Regent")
    dagna.do("use_gear", item="Black ale"), dagna.do("use_gear", item="Uncut gem")
    for name in ("Heir", "Orc"):
        gm.do("create", name=name, playbook=name)
        gm.do("set_marks", character=name, marks=["forceful", "agile", "insightful", "charming"])
        gm.do("damage", target=name, piercing=True)
    gm.answer("offer Heir", terms="A crown")
    for reward in ("level", "heal", "refill"):
        gm.do("reward", deeds=["helped"]), dagna.answer("Vote", reward_1=reward), gm.answer("Vote", close=True)
    gm.do("reward", deeds=["helped"]), gm.answer("Vote", close=True), gm.do("reward", deeds=["struck"])
    gm.do("grant_fellowship"), gm.do("damage", target="Dagna")
    pim.do("forge_bond", other="Dagna", text="Again"), gm.do("erase_bond", character="Pim", other="Dagna")
    pim.do("forge_bond", other="Tithe collector", text="He is only tired")
    pim.do("advantage", target="The Ashen Regent", name="He cannot see me"), pim.do("command_lore", ask="Why?")
    (
        pim.do("overcome", [3, 3], protect="Dagna"),
        pim.do("get_away", [6, 6], where="Home"),
        pim.do("get_away", [1, 1], where="Home"),
    )
    pim.do("look_closely", [1, 1]), pim.answer("asks 1", default=True), pim.do("speak_softly", [1, 1])
    pim.do("talk_sense", [1, 1], want="The grain")
    gm.do("advantage", character="Ilvane", target="The Ashen Regent", name="A gap")
    ilvane.do("finish_them", target="The Ashen Regent", partners=[]), ilvane.answer("pays a price", [3, 3], price="use")
    gm.do("grant", character="Ash soldiers", trait="Shield Wall"), gm.do("damage", target="Ash soldiers")
    gm.do("demand_price", target="Pim"), t.join("Late").do("take_ready", ready="Sorrel")


def moonlands(t):
    gm, (kessa, orrin) = t.gm, t.players
    gm.do("house_rules", approve_tags=True, tag_after_roll=True, free_order=True)
    orrin.do("cast", spell="Cinder Rain", tags=["Rising mist"], why="It hides the sparks")
    (
        kessa.do("compel", target="Kessa", complication="I boast"),
        gm.do("compel", target="Orrin", complication="A hurt bird"),
    )
    kessa.do("define_fact", fact="She is my cousin"), gm.do("call_challenge", characters=["Kessa"])
    kessa.do("challenge", tags=["Rising mist"], why="Cover"), kessa.do("challenge", dice(0))
    kessa.do("concede", terms="Keep it"), gm.do("challenge", character="Ring thief", opponent="Orrin")
    gm.do("harm", target="Orrin", stress=12)


def custom(t):
    gm, (ann, _, cat) = t.gm, t.players
    ann.do("own_move", [1], move="Rummage"), gm.do("own_move", move="Attack", character="Rival", target="Bo")
    gm.do("call_move", move="Overcome", characters=["Cy"], hide_difficulty=True)
    gm.do("table_settings", real_dice=True), cat.do("own_dice", own_dice=True)
    gm.do("own_move", move="Overcome", character="Cy", against="roll", target="Rival")


MOMENTS = {"2d6": two_d6, "fellowship": fellowship, "moonlands": moonlands, "custom": custom}


def stop_at_every_question(t):
    campaign(t)
    if t.game != "custom":
        add_patterns(t)
    moved_in(t)
    file = homebrew_moments.prepare(t)
    MOMENTS[t.game](t)
    homebrew_moments.stop_at_homebrew_questions(t, file)
