"""What a match has to tell an author: scores, printed lines and faults."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from raurau_platform.stats.scores import Score, points_by_deal
from raurau_platform.workbench.positions import describe_view, position_after
from raurau_platform.workbench.terminal import command_line, notice, say, say_table
from raurau_sandbox import MatchResult, Remark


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
        score, report = (
            Score.of(points_by_deal(games, number), len(result.reports)),
            result.reports[number],
        )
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
            write_elo(bot.elo, bot.elo_low, bot.elo_high),
            f"{1000 * bot.cpu_seconds / games:.1f}",
            f"{1000 * bot.cpu_seconds / max(bot.decisions, 1):.2f}",
            ", ".join(f"{count:,} {cause}" for cause, count in bot.causes.items()) or "none",
        )
        for bot in bots
    ]
    say_table(head, rows, left={0, 6})
    if all(bot.low <= 0.5 <= bot.high and not bot.forfeits for bot in bots):
        say("\nEvery interval holds 50%, so luck alone could explain these scores.")


def score_data(score: Score) -> dict[str, float]:
    """The keys of a lead in `--json`."""
    elo, low, high = score.elo()
    return {"games": score.games, "score": score.mean, "elo": elo, "low": low, "high": high}


def write_elo(elo: float, low: float, high: float) -> str:
    return f"{round(elo):+} ({round(low):+} to {round(high):+})"


def log_lines(name: str, remarks: Iterable[tuple[int, Remark]]) -> Iterator[str]:
    """What a bot printed, each line with its place. `remarks` come with their game's number."""
    for game, remark in remarks:
        for line in remark.log.splitlines():
            yield f"[{name}, game {game}, move {remark.move + 1}] {line}"


def match_log(result: MatchResult) -> Iterator[str]:
    for player, report in zip(result.replay.players, result.reports, strict=True):
        games = enumerate(report.games, start=1)
        yield from log_lines(player.name, ((n, remark) for n, game in games for remark in game))


def explain_faults(
    result: MatchResult, sources: Sequence[str], options: Sequence[object], games_before: int = 0
) -> bool:
    """Show each bot's first fault, and say if there was any. `options` repeat the match."""
    faults = {
        player: fault
        for player, report in enumerate(result.reports)
        if (fault := next(_faults(report.games), None))
    }
    for player, (index, remark) in faults.items():
        record, number = result.replay.games[index], games_before + index + 1
        names, seat = result.replay.names(record), record.seating.index(player)
        game = position_after(record, remark.move)
        play = ("play", *sources, *options, "--games", number, "--replay", "fault.json")
        debug = ("debug", sources[player], "fault.json", "--game", number, "--player", player + 1)
        notice(f"\n{names[seat]} forfeited game {number} at move {remark.move + 1}:", "red")
        notice(remark.log.rstrip())
        notice(f"\nIts position:\n{describe_view(game.view(seat), names)}")
        notice("\nTo make it happen again, and then look inside:")
        notice(f"  {command_line(*play)}\n  {command_line(*debug, '--pdb')}")
    return bool(faults)


def _faults(games: Iterable[Iterable[Remark]]) -> Iterator[tuple[int, Remark]]:
    return ((index, remark) for index, game in enumerate(games) for remark in game if remark.fault)
