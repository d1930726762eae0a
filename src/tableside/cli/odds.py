"""The `odds` command."""

from argparse import Namespace

from tableside import api
from tableside.cli.output import as_typed, print_json
from tableside.dice.odds import Odds
from tableside.render.odds import bars, percent, remarks

BAR = 36


def odds(options: Namespace) -> None:
    """Print an expression's odds, as a histogram or as JSON."""
    found = api.odds(as_typed(options.expression))
    if options.json:
        print_json(_plain(found))
    else:
        print("\n\n".join(dict.fromkeys(map(_histogram, found.rolls or [found]))))


def _plain(odds: Odds) -> dict[str, object]:
    """Return odds as plain data for `--json`, with each chance as a fraction in a string."""
    return {
        "expression": odds.expression,
        "reading": odds.reading,
        "mean": odds.mean,
        "distribution": {str(total): str(chance) for total, chance in odds.distribution.items()},
        "exact": not odds.samples,
        "samples": odds.samples,
        "cut": odds.cut,
        "success": None if odds.success is None else str(odds.success),
        "rolls": [_plain(one) for one in odds.rolls],
    }


def _histogram(odds: Odds) -> str:
    """Return odds as a text chart, with a row for each bar and remarks below."""
    rows = bars(odds)
    width = max(5, *(len(bar.label) for bar in rows))
    lines = [f"{odds.expression}: {odds.reading}", f"{'total':>{width}}  chance  at least"]
    for bar in rows:
        figures = f"{bar.label:>{width}}  {percent(bar.chance):>6}  {percent(bar.at_least):>8}"
        lines.append(f"{figures}  {'█' * round(bar.length * BAR)}".rstrip())
    return "\n".join(lines + remarks(odds))
