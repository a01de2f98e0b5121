"""How much longer a match takes than the sandbox starts and round trips that it cannot avoid.

    python benchmarks/speed/match_overhead.py [jail] [docker]

The floor is a program that only echoes JSON lines, under the same confinement but without the
SDK: started and stopped as often as the match's bots, and sent the very same requests.
"""

import argparse
import copy
import json
import statistics
import time
from contextlib import ExitStack
from unittest.mock import patch

from raurau import Rules
from raurau_sandbox import Entrant, MatchSpec, SandboxOptions, open_sandbox, play_match, read_bot
from raurau_sandbox.referee.connection import Connection

GREEDY = read_bot("house:greedy")
SPEC = MatchSpec(Rules(), [Entrant("a", GREEDY), Entrant("b", GREEDY)], deals=50, seed=b"benchmark")

ECHO = """
import json, sys
for line in sys.stdin.buffer:
    reply = {"move": "draw", "id": json.loads(line)["id"]}
    sys.stdout.buffer.write(json.dumps(reply).encode() + b"\\n")
"""
# The jail's own script, with the echo in the place of the SDK's runner.
JAILED_ECHO = f"""
import sys
sys.modules["raurau.runtime.runner"] = runner = type(sys)("runner")
runner.load_player = lambda: None
runner.serve = lambda confine: (confine(), exec({ECHO!r}, {{}}))
exec(open(sys.argv.pop(1)).read())
"""


def echoing(sandbox):
    bare = copy.copy(sandbox)
    is_jail = sandbox.name == "jail"
    bare.arguments = ["-c", JAILED_ECHO, *sandbox.arguments] if is_jail else ["-c", ECHO]
    return bare


def record_requests(sandbox):
    """For each block of the match, its requests in order, each with its seat."""
    seats, blocks, send = {}, [[], []], Connection.send

    def spy(line, request, *attachment):
        block, seat = divmod(seats.setdefault(line, len(seats)), 2)
        send(line, request, *attachment)
        blocks[block].append((seat, json.loads(f'{{{request},"id":{len(blocks[block])}}}')))

    with patch.object(Connection, "send", spy):
        time_match(sandbox)
    return blocks


def round_trip(process, request):
    process.input.sendall(json.dumps(request, separators=(",", ":")).encode() + b"\n")
    heard = b""
    while not heard.endswith(b"\n"):
        heard += process.receive(process.outputs[0])[0]
    assert json.loads(heard)["id"] == request["id"]


def time_floor(bare, blocks):
    began = time.perf_counter()
    for requests in blocks:
        with ExitStack() as cleanup:
            seats = [bare.process(GREEDY), bare.process(GREEDY)]
            for process in seats:
                cleanup.callback(process.wait_stopped)
                cleanup.callback(process.stop)
                process.start()
                process.wait_started()
                round_trip(process, {"id": 0})  # it is up
            for seat, request in requests:
                round_trip(seats[seat], request)
    return time.perf_counter() - began


def time_match(sandbox):
    began = time.perf_counter()
    result = play_match(sandbox, SPEC)
    assert not any(game.forfeits for game in result.replay.games)
    return time.perf_counter() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sandboxes", nargs="*", default=["jail", "docker"])
    parser.add_argument("--repeats", type=int, default=7)
    arguments = parser.parse_args()
    for kind in arguments.sandboxes:
        with open_sandbox(kind, SandboxOptions(arena="benchmark")) as sandbox:
            blocks, matches, floors = record_requests(sandbox), [], []
            for _ in range(arguments.repeats):
                matches.append(time_match(sandbox))
                floors.append(time_floor(echoing(sandbox), blocks))
        match, floor = statistics.median(matches), statistics.median(floors)
        print(
            f"{kind}: 100 games in {match:.2f} s; 4 starts and {sum(map(len, blocks))} round trips "
            f"in {floor:.2f} s; ratio {match / floor:.2f} (medians of {arguments.repeats})"
        )


if __name__ == "__main__":
    main()
