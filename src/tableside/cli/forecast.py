"""The `forecast` command."""

import textwrap
from argparse import Namespace
from pathlib import Path

from tableside.cli.output import print_json, progress_bar
from tableside.content.files import read_file
from tableside.engine.text import listed
from tableside.forecasting import simulation
from tableside.forecasting.fights import fight_in_file, forecaster_of
from tableside.games import registry


def forecast(options: Namespace) -> None:
    """Play the fight in a file many times, and print how it tends to go."""
    fight = fight_in_file(read_file(Path(options.file)), options.file)
    with progress_bar("Fighting") as progress:
        found = simulation.forecast(fight, options.fights, options.seed, progress)
    if options.json:
        print_json(found)
        return
    words = forecaster_of(registry.game(fight.game))
    print(f"The heroes win {found.heroes_win:.1%} (± {found.margin:.1%}) of {found.fights:,} fights.")
    if found.unfinished:
        print(f"{found.unfinished:.1%} of the fights did not end, and were stopped.")
    if found.unfinished < 1:
        print(f"A fight lasts {found.rounds:.1f} {words.round_name}s on average.")
    for name, chance in found.pass_out.items():
        print(f"  {name} {words.falls} in {chance:.1%} of fights.")
    for heading, names in (("Used", found.used), ("Never used", found.unused)):
        if names:
            print(textwrap.fill(f"{heading}: {listed(names)}.", 100))
    print(textwrap.fill(f"Tactic: {found.tactic} Seed: {found.seed}.", 100))
