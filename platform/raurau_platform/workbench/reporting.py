"""What a match has to tell an author: scores, printed lines and faults."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean, median_low

from raurau import GameRecord
from raurau_platform.core.plurals import counted
from raurau_platform.stats.scores import MatchPoints, Score
from raurau_platform.workbench.positions import describe_view, position_after
from raurau_platform.workbench.terminal import command_line, notice, say, say_table
from raurau_sandbox import MatchResult, Remark

FORFEITS_NOTE = (
    "Forfeits count as losses. They also widen the intervals, since a bot may not break down "
    "the same way twice."
)
_ENDINGS = {
    "out": "by going out",
    "turn_limit": "at the turn limit",
    "stalemate": "in stalemate",
    "forfeit": "by forfeit",
}


@dataclass(frozen=True)
class BotSummary:
    """The keys of a bot in `raurau play --json`."""

    name: str
    score: float
    low: float
    high: float
    forfeits: int
    causes: dict[str, int]
    decisions: int
    cpu_seconds: float
    elo: float
    elo_low: float
    elo_high: float


def summarise(result: MatchResult) -> list[BotSummary]:
    games, summaries = result.replay.games, []
    for number, causes in enumerate(result.forfeits()):
        player = result.replay.players[number]
        score = Score.of_matches([MatchPoints.of(games, number)], len(result.reports))
        report = result.reports[number]
        forfeits, time = (causes.total(), dict(causes)), (report.decisions, report.cpu_seconds)
        figures = (score.mean, *score.interval(), *forfeits, *time, *score.elo())
        summaries.append(BotSummary(player.name, *figures))
    return summaries


def say_scores(bots: Sequence[BotSummary], games: int) -> None:
    head = ("bot", "score", "95% interval", "Elo", "ms/game", "ms/decision", "forfeits")
    rows = [
        (
            bot.name,
            f"{bot.score:.1%}",
            f"{bot.low:.1%} to {bot.high:.1%}",
            format_elo(bot.elo, bot.elo_low, bot.elo_high),
            f"{1000 * bot.cpu_seconds / games:.1f}",
            f"{1000 * bot.cpu_seconds / max(bot.decisions, 1):.2f}",
            ", ".join(f"{count:,} {cause}" for cause, count in bot.causes.items()) or "none",
        )
        for bot in bots
    ]
    say_table(head, rows, left={0, 6})
    if any(bot.forfeits for bot in bots):
        say(f"\n{FORFEITS_NOTE}")
    elif all(bot.low <= 0.5 <= bot.high for bot in bots):
        say("\nEvery interval includes 50%, so luck alone could explain these scores.")


def ending_data(result: MatchResult) -> dict[str, dict[str, float]]:
    """How long the games were and how they ended, as in `raurau play --json`."""
    turns, causes = [e.turns for e in result.endings], Counter(e.cause for e in result.endings)
    return {
        "turns": {"median": median_low(turns), "mean": fmean(turns), "longest": max(turns)},
        "endings": {cause: causes[cause] for cause in _ENDINGS},
    }


def say_endings(result: MatchResult) -> None:
    turns, endings = ending_data(result).values()
    ways = [f"{count:,} {_ENDINGS[cause]}" for cause, count in endings.items() if count]
    say(
        f"\nThe median game took {counted(int(turns['median']), 'turn')}, and the longest "
        f"{turns['longest']}. They ended: {', '.join(ways)}."
    )


def notice_interruption(results: Sequence[MatchResult], planned: int) -> None:
    played = sum(len(result.replay.games) for result in results)
    notice(
        f"\nStopped after {played:,} of {counted(planned, 'game')}. "
        "Some deals may not have been played from every seat.",
        "yellow",
    )


def score_data(score: Score) -> dict[str, float]:
    """The keys of a lead in `--json`."""
    elo, low, high = score.elo()
    return {"games": score.games, "score": score.mean, "elo": elo, "low": low, "high": high}


def format_elo(elo: float, low: float, high: float) -> str:
    return f"{round(elo):+} ({round(low):+} to {round(high):+})"


def log_lines(name: str, remarks: Iterable[tuple[int, Remark]]) -> Iterator[str]:
    """What a bot printed, each line marked with its game and move. Takes (game, remark) pairs."""
    for game, remark in remarks:
        for line in remark.log.splitlines():
            yield f"[{name}, game {game}, move {remark.move_number}] {line}"


def match_log(result: MatchResult) -> Iterator[str]:
    for player, report in zip(result.replay.players, result.reports, strict=True):
        games = enumerate(report.games, start=1)
        yield from log_lines(player.name, ((n, remark) for n, game in games for remark in game))


def explain_faults(result: MatchResult, sources: Sequence[str], options: Sequence[object]) -> bool:
    """Show each bot's first fault, and return whether there was any.

    `options` are the command-line options that repeat the match.
    """
    faults = {
        player: fault
        for player, report in enumerate(result.reports)
        if (fault := next(_faults(report.games), None))
    }
    for player, (index, remark) in faults.items():
        record = result.replay.games[index]
        number = _number_in_match(record)
        names, seat = result.replay.names(record), record.seating.index(player)
        game = position_after(record, remark.move)
        play = ("play", *sources, *options, "--games", number, "--replay", "fault.json")
        debug = ("debug", sources[player], "fault.json", "--game", number, "--player", player + 1)
        notice(f"\n{names[seat]} forfeited game {number} at move {remark.move_number}:", "red")
        notice(remark.log.rstrip())
        notice(f"\nIts position:\n{describe_view(game.view(seat), names)}")
        notice("\nTo make it happen again, and then look inside:")
        notice(f"  {command_line(*play)}\n  {command_line(*debug, '--pdb')}")
    return bool(faults)


def _number_in_match(record: GameRecord) -> int:
    """A game's number, from 1, in the whole match. The result at hand may hold only a part."""
    players = record.rules.players
    return record.deal * players + -record.seating.index(0) % players + 1


def _faults(games: Iterable[Iterable[Remark]]) -> Iterator[tuple[int, Remark]]:
    return ((index, remark) for index, game in enumerate(games) for remark in game if remark.fault)
