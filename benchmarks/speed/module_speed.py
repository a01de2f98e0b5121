"""What WebAssembly costs: a match beside one in Python, and a search beside its native build.

python benchmarks/speed/module_speed.py [--sandbox KIND]

It needs ziglang. The exit code is 1 if a target is missed.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import psutil

from raurau import Replay, Rules
from raurau.runtime.wasi.protocol import MessageWriter
from raurau.seeds import bot_seed
from raurau_platform.workbench.building import CORE, build_module
from raurau_platform.workbench.scaffold import make_bot_folder
from raurau_sandbox import Clock, Entrant, MatchSpec, Sandbox, open_sandbox, play_match, read_bot

ROUNDS = 7
DEALS = 50
SEARCH_ROUNDS = 3
# Both starters then choose alike, so both matches have the same games.
KEEPS_NO_JACK = ("? 5 : 10", "? 10 : 10")
# As the kit's header suggests.
SEARCHER = """#include "kit/search.h"
const Move *choose(const View *view) {
    double scores[MOST_MOVES];
    playouts(view, 1000, RR_CAREFUL, scores);
    int best = 0;
    for (int i = 1; i < view->move_count; i++) best = scores[i] > scores[best] ? i : best;
    return &view->legal_moves[best];
}"""


def cpu_seconds(work: Callable[[], object]) -> float:
    """Of this process, its fork servers, and the children that any of them has waited for."""

    def used() -> float:
        own = psutil.Process()
        return sum(sum(each.cpu_times()[:4]) for each in (own, *own.children()))

    before = used()
    work()
    return used() - before


def starter(folder: Path, language: str) -> Entrant:
    bot, *_ = make_bot_folder(folder, language)
    if language == "c":
        bot.write_text(bot.read_text().replace(*KEEPS_NO_JACK))
        build_module(folder)
    return Entrant(language, read_bot(str(folder)))


def match_ratio(sandbox: Sandbox, scratch: Path) -> float:
    bots = [starter(scratch / language, language) for language in ("c", "python")]
    specs = [MatchSpec(Rules(), [bot, bot], DEALS, b"benchmark") for bot in bots]
    c_games, python_games = (play_match(sandbox, spec).replay.games for spec in specs)
    assert c_games == python_games
    rounds = [
        [cpu_seconds(partial(play_match, sandbox, spec)) for spec in specs] for _ in range(ROUNDS)
    ]
    c, python = map(statistics.median, zip(*rounds, strict=True))
    ratio = statistics.median(c / python for c, python in rounds)
    print(f"100 games: C {c:.2f} s, Python {python:.2f} s of CPU; {ratio:.2f}× (target at most 1×)")
    return ratio


def search_ratio(sandbox: Sandbox, folder: Path) -> float:
    """The same source, given the same messages."""
    bot, *_ = make_bot_folder(folder, "c")
    bot.write_text(SEARCHER)
    build_module(folder)
    sources = [*folder.rglob("*.c"), *CORE.glob("*.c")]
    native = [sys.executable, "-m", "ziglang", "cc", "-O3", "-mcpu=native", "-flto", f"-I{CORE}"]
    subprocess.run([*native, *sources, "-o", folder.with_name("native")], check=True)
    bots = [Entrant("search", read_bot(str(folder))), Entrant("greedy", read_bot("house:greedy"))]
    spec, ratios = MatchSpec(Rules(), bots, 2, b"benchmark", Clock(per_game=600)), []
    for _ in range(SEARCH_ROUNDS):
        result = play_match(sandbox, spec)
        sent = "".join(f"{{{message}}}\n" for message in messages_of(result.replay)).encode()
        as_native = cpu_seconds(
            partial(subprocess.check_output, folder.with_name("native"), input=sent)
        )
        ratios.append(as_native / result.reports[0].cpu_seconds)
    ratio = statistics.median(ratios)
    print(f"A search in a module has {ratio:.2f}× its native speed (target at least 0.5×)")
    return ratio


def messages_of(replay: Replay) -> Iterator[str]:
    for record in replay.games:
        game, seat = record.start(), record.seating.index(0)
        writer = MessageWriter(seat)
        yield writer.start(game, bot_seed(replay.players[0].key, record.deal, seat))
        for move in record.moves:
            if game.to_move == seat:
                yield writer.choose(game, 600)
            game.apply(move)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sandbox", choices=["jail", "none"], default="jail")
    with open_sandbox(parser.parse_args().sandbox) as sandbox, tempfile.TemporaryDirectory() as it:
        match, search = match_ratio(sandbox, Path(it)), search_ratio(sandbox, Path(it, "search"))
    return int(match > 1 or search < 0.5)


if __name__ == "__main__":
    sys.exit(main())
