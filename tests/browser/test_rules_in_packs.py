"""Reactions, chained moves and levelling up, as a player meets them on a phone."""

from tests.support.browser import PHONE
from tests.support.table import GameTable

PACK = """
game = "custom"
name = "Brawl"
stats = [{ name = "Might" }]
numbers = [{ name = "Damage", formula = "1d8" }]
counters = [
    { name = "Harm", most = 9, everyone = true },
    { name = "Grit", most = 3, start = 3, everyone = true },
    { name = "XP", start = 1, heroes = true },
]
characters = [{ name = "Ada", stats = { Might = 1 } }]
enemies = [{ name = "Ogre", gear = "Shield" }]
gear = [{ name = "Shield", events = [{ on = "harm", offer = "Raise the shield", cost = { Grit = 1 }, add = -2 }] }]

[rules]

[[traits]]
name = "Veteran"
heroes = true
events = [
    { on = "rolled", offer = "Call on your past", cost = { Grit = 1 }, add = 2, to = "Strike" },
    { on = "rolled", offer = "Try again", cost = { Grit = 2 }, reroll = true, to = "Strike" },
]

[[moves]]
name = "Strike"
stat = "Might"
results = [{ at_least = 7, name = "Hit", text = "You hit.", you = { then = "Deal Damage" } }, { name = "Miss", text = "No." }]

[[moves]]
name = "Deal Damage"
held = true
dice = "@Damage"
results = [{ text = "It hurts.", target = { harm = "@result" } }]

[[moves]]
name = "Level Up"
cost = { XP = 1 }
you = { learn = { tagged = "fighter" } }

[[moves]]
name = "Cleave"
tags = "fighter"
targets = { harm = 2 }

[[moves]]
name = "Brave the Storm"
tags = "fighter"
ask = { Effort = "0..@Grit" }
cost = { Grit = "@Effort" }
rolls = { act = "1d6+@stat+@Effort", foe = "2d10" }
total = "count(@foe < @act)"
results = [{ at_least = 2, name = "Strong", text = "Yes." }, { at_least = 1, name = "Weak", text = "But." }, { text = "No." }]
"""


def test_a_player_turns_a_miss_into_a_hit_deals_damage_past_a_shield_and_levels_up(person, server):
    t = GameTable(server.tables, "custom", pack=PACK)
    seat = t.join("Ann")
    seat.do("take_ready", ready="Ada")
    t.gm.do("add_enemy", enemy="Ogre")
    ann, gm = person(PHONE).sit(seat), person().sit(t.gm)

    ann.tap("Strike")
    ann.form().send(2, 2)
    form = ann.question("can change the result").shows("The result becomes Hit")
    ann.check_page()
    form.send(answer="Call on your past")
    form = ann.question("Deal Damage").shows("7 to 8")
    form.send(5)
    form = gm.question("about to take 5 harm")
    form.send(answer="Raise the shield")
    ann.sees("The harm to Ogre is now 3, not 5.")

    ann.tap("Level Up")
    ann.form().send()
    ann.question("Ada").tick("Brave the Storm").send()
    ann.tap("Brave the Storm")
    form = ann.form().choose("Effort", "1").shows("1 Grit of 2")
    form.send(4, 3, 9)
    ann.sees("Score 1")
