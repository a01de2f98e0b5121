"""Every script in benchmarks/ runs to its last line, at a size too small to measure anything."""

import shlex
import subprocess
import sys

import pytest

from support import scaled_down
from support.arena import ROOT

BENCHMARKS = ROOT / "benchmarks"
# Each script's small constants and arguments, and words of the last thing that it prints.
RUNS = {
    "load/arena_growth.py": ("SIZES=(8,20),(16,40) ROUNDS=1 SLOTS=2", "queueing 2 matches"),
    "load/editor_room.py": (
        "REPEATS=1 GAMES=2 SECONDS_BETWEEN_RUNS=2 LADDER_BOTS=3 --authors 2 --seconds 3",
        "load average",
    ),
    "load/heavy_requests.py": (
        "MOST_TO_ARCHIVE=3 LONG_DEALS=60 BOMBS=1 REVIEWS=3 4",
        "load average",
    ),
    "load/lecture_hall.py": (
        "PAST_ENTRIES=2 SIGN_UP_SECONDS=1 RUSH_SECONDS=2 IDLE_PAGES=3 SECONDS_BETWEEN_RUNS=2"
        " --students 2 --editors 1 --seconds 1",
        "load average",
    ),
    "load/many_slots.py": ("--slots 2 --bots 4 --seconds 2 --match-seconds 0.1", "load average"),
    "load/new_arena.py": ("DEALS=4 --arenas 1", "times as long"),
    "load/slot_scaling.py": ("MATCHES=1 DEALS=1", "on two"),
    "speed/engine_speed.py": ("ROUNDS=1 ROUND_SECONDS=0.01 POSITIONS=2", "crazy_eights"),
    "speed/match_overhead.py": ("jail --repeats 1", "jail"),
    "speed/module_speed.py": ("ROUNDS=1 DEALS=5 SEARCH_ROUNDS=1", "its native speed"),
    "speed/short_jobs.py": ("ROUNDS=1 jail", "aim 0.5"),
    "speed/search_speed.py": ("ROUNDS=1 POSITIONS=2 ITERATIONS=5", "random playouts /"),
    "speed/simulator_speed.py": ("ROUNDS=1 SIZES=(1024,)", "(no target)"),
    "statistics/boss_lessons.py": ("house:random --fights 1", "won 1 of 1"),
    "statistics/bot_strength.py": ("--deals 3", "neural_bot"),
    "statistics/compare_errors.py": ("--runs 2", "when behind"),
    "statistics/faulty_fields.py": ("LONG_RUN=6 --fields 1", "in all four ways"),
    "statistics/master_strength.py": ("house:greedy --games 4", "house:greedy"),
    "statistics/matchmaking.py": ("AUTHORS=4 SEEDS=1 UPLOADS=1 HOUR=60", "next morning"),
    "statistics/rating_accuracy.py": ("FIELDS=2 AGED=(8,30) COST_SIZES=((8,30),)", "s of CPU"),
    "statistics/review_proofs.py": ("--games 4", "three:"),
    "statistics/tournament_luck.py": ("--runs 3", "when behind"),
    "statistics/tune_recovery.py": ("--games 200 --test-games 10 --sandbox none", "Elo"),
}
# The soak needs a Compose arena, so tests/e2e/test_compose.py runs it. The scripts use the others.
RUN_ELSEWHERE = {"load/soak.py", "load/staging.py"}


def test_every_script_has_a_smoke_run():
    files = BENCHMARKS.rglob("*.py")
    scripts = [path for path in files if '__name__ == "__main__"' in path.read_text("utf-8")]
    assert {path.relative_to(BENCHMARKS).as_posix() for path in scripts} == {*RUNS, *RUN_ELSEWHERE}


@pytest.mark.slow
@pytest.mark.parametrize("script", RUNS)
def test_the_script_runs(script, tmp_path):
    words, last_words = RUNS[script]
    command = [sys.executable, scaled_down.__file__, BENCHMARKS / script, *shlex.split(words)]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    # 1 is a missed target, which means nothing at this size.
    assert done.returncode in (0, 1) and "Traceback" not in done.stderr, done.stderr
    assert last_words in done.stdout, done.stdout + done.stderr
