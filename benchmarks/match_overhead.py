"""How much longer a match takes than the sandbox starts and round trips that it cannot avoid.

    python benchmarks/match_overhead.py [jail] [docker]

The floor is a program that only echoes JSON lines, under the same confinement but without the
SDK: started and stopped as often as the match's bots, and sent as many requests of like size.
"""

import argparse
import copy
import json
import statistics
import time

from raurau import Rules
from raurau_sandbox import Entrant, MatchSpec, SandboxOptions, open_sandbox, play_match, read_bot

GREEDY = read_bot("house:greedy")
SPEC = MatchSpec(Rules(), [Entrant("a", GREEDY), Entrant("b", GREEDY)], deals=50, seed=b"benchmark")
STARTS = 4  # two seats in each of two blocks

REQUEST = {
    "do": "choose",
    "view": {
        "hand": "2C 5D 9H 10S QD",
        "legal_moves": ["play 9H", "draw", "take"],
        "hand_sizes": [5, 6],
        "events": ["Played 0 4H", "Drew 1 1"],
    },
}
ECHO = """
import json, sys
for line in sys.stdin.buffer:
    sys.stdout.buffer.write(json.dumps({"move": "draw", "id": json.loads(line)["id"]}).encode() + b"\\n")
"""
# The jail's own script, with the echo in the place of the SDK's runner.
JAILED_ECHO = f"""
import sys
sys.modules["raurau.runner"] = runner = type(sys)("runner")
runner.serve = lambda confine: (confine(), exec({ECHO!r}, {{}}))
exec(open(sys.argv.pop(1)).read())
"""


def echoing(sandbox):
    bare = copy.copy(sandbox)
    is_jail = sandbox.name == "jail"
    bare.arguments = ["-c", JAILED_ECHO, *sandbox.arguments] if is_jail else ["-c", ECHO]
    return bare


def round_trip(process, number):
    process.input.sendall(json.dumps({**REQUEST, "id": number}).encode() + b"\n")
    heard = b""
    while not heard.endswith(b"\n"):
        heard += process.receive(process.outputs[0])[0]
    assert json.loads(heard)["id"] == number


def time_floor(bare, round_trips):
    began = time.perf_counter()
    for _ in range(STARTS):
        process = bare.process(GREEDY)
        try:
            process.start()
            process.wait_started()
            for number in range(round_trips // STARTS):
                round_trip(process, number)
        finally:
            process.stop()
            process.wait_stopped()
    return time.perf_counter() - began


def time_match(sandbox):
    """The seconds, and the round trips: one for each decision, and two a seat for each game."""
    began = time.perf_counter()
    result = play_match(sandbox, SPEC)
    seconds = time.perf_counter() - began
    games = result.replay.games
    assert not any(game.forfeits for game in games)
    return seconds, sum(report.decisions + 2 * len(games) for report in result.reports)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sandboxes", nargs="*", default=["jail", "docker"])
    parser.add_argument("--repeats", type=int, default=7)
    arguments = parser.parse_args()
    for kind in arguments.sandboxes:
        with open_sandbox(kind, SandboxOptions(arena="benchmark")) as sandbox:
            matches, floors = [], []
            for _ in range(arguments.repeats):
                seconds, round_trips = time_match(sandbox)
                matches.append(seconds)
                floors.append(time_floor(echoing(sandbox), round_trips))
        match, floor = statistics.median(matches), statistics.median(floors)
        print(
            f"{kind}: 100 games in {match:.2f} s; {STARTS} starts and {round_trips} round trips "
            f"in {floor:.2f} s; ratio {match / floor:.2f} (medians of {arguments.repeats})"
        )


if __name__ == "__main__":
    main()
