"""A review as text."""

import textwrap
from collections.abc import Mapping

from raurau_platform.core.plurals import counted
from raurau_platform.review.findings import Finding, Gain, Review
from raurau_platform.workbench.move_links import PlacedMove
from raurau_platform.workbench.reporting import format_elo
from raurau_platform.workbench.terminal import say


def say_review(name: str, review: Review, links: Mapping[PlacedMove, str]) -> None:
    games = counted(review.games, "game")
    if not review.games:
        say(f"{name} made no move that could be reviewed.\n", bold=True)
        return
    if not review.findings:
        say(f"In {games} of {name}, the review found no habit that costs anything.\n", bold=True)
        return
    say(f"{name} loses about {review.loss_per_game} points of winning chance a game", bold=True)
    if review.is_measured:
        say(f"in {games}. Each gain is measured on the same deals, with its 95% interval.\n")
    else:
        say(f"in {games}. These costs are estimates. To measure them, review the bot itself.\n")
    for rank, finding in enumerate(review.findings, start=1):
        _say_finding(rank, finding, links)
    if any(finding.gain and not finding.gain.is_shown for finding in review.findings):
        say("“No gain shown” means that the gain is within luck. More --games may show one.")


def _say_finding(rank: int, finding: Finding, links: Mapping[PlacedMove, str]) -> None:
    estimate = f"{finding.loss_per_game} ±{finding.margin} points a game"
    headline = _gain(finding.gain) if finding.gain else f"about {estimate}"
    say(f"{rank:2}. {finding.words}: {headline}", bold=True)
    if finding.confirmed:
        say(f"    On fresh deals: {_gain(finding.confirmed)}")
    seen = f"Seen {counted(finding.count, 'time')} in {counted(finding.games, 'game')}"
    adds_estimate = finding.gain and finding.loss_per_game > 0
    say(f"    {seen}, at an estimated {estimate}." if adds_estimate else f"    {seen}.")
    if finding.breaks_the_bot:
        say("    It could not be measured: the bot broke down once its moves were changed.")
    say(textwrap.fill(finding.advice, 96, initial_indent="    ", subsequent_indent="    "))
    if not finding.examples:
        say("    No single move stands out as an example: the cost is spread over many.")
    for place, example in finding.examples:
        where = f"game {place.game}, move {example.move}"
        say(f"    {-example.loss:5}  {where}: {example.played}; better: {example.better}")
        say(f"           {links[place, example.move, example.advised]}", "cyan")
    say()


def _gain(gain: Gain) -> str:
    figures = f"{format_elo(gain.elo, gain.low, gain.high)} Elo"
    return figures if gain.is_shown else f"no gain shown, {figures}"
