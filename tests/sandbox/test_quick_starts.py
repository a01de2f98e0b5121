"""Bots start from a fork server or in a spare container, and are as fresh and confined as ever."""

import pytest

from raurau_sandbox import Outage, check_bundle, play_match, run_selftest
from support.processes import wait_for
from support.sandboxes import GREEDY, bundle_of, log_of, open_or_skip, running_bots, spec_of

MEDDLER = bundle_of(
    {
        "bot.py": "import os, stat, raurau\nfrom raurau.house import GreedyBot\n"
        "is_socket = lambda n: os.path.exists(n) and stat.S_ISSOCK(os.stat(n).st_mode)\n"
        "print(hasattr(raurau, 'mark'), sum(map(is_socket, range(128))))\n"
        "raurau.mark = 1\nclass Mine(GreedyBot): pass\n"
    }
)


def test_a_fork_inherits_nothing_from_an_earlier_bot_or_from_its_server(jail):
    """Its five sockets are the two ends of the wire, and its log three times."""
    assert log_of(play_match(jail, spec_of(MEDDLER, MEDDLER)).reports[1]) == "False 5\n" * 2


def check_of(sandbox, lines):
    source = f"import os, raurau\nfrom raurau.house import GreedyBot\n{lines}\n"
    return check_bundle(sandbox, bundle_of({"bot.py": source, "kept.py": "TABLES = []"}))


def test_a_check_starts_one_sandbox_and_loads_the_bot_anew_for_its_second_table(each_sandbox):
    verdict = check_of(
        each_sandbox,
        "import kept\nkept.TABLES.append(1)\nprint(len(kept.TABLES), hasattr(raurau, 'mark'))\n"
        "raurau.mark = 1\nclass Mine(GreedyBot): pass",
    )
    assert (verdict.ok, verdict.log) == (True, "1 False\n1 True\n")


def test_a_bot_that_cannot_load_twice_in_one_process_still_passes(each_sandbox):
    lines = "assert not hasattr(raurau, 'mark')\nraurau.mark = 1\nclass Mine(GreedyBot): pass"
    verdict = check_of(each_sandbox, lines)
    assert (verdict.ok, verdict.log) == (True, "")


def test_what_a_bot_kept_from_its_duels_does_not_get_it_through_the_larger_table(jail):
    verdict = check_of(
        jail,
        "import kept\nclass Mine(GreedyBot):\n    def on_game_start(self, view):\n"
        "        kept.TABLES = kept.TABLES or {2: ['a net']}[view.rules.players]",
    )
    assert not verdict.ok and "KeyError: 4" in verdict.message


def test_a_killed_fork_server_is_an_outage_and_is_replaced():
    with open_or_skip("jail") as jail:

        def kill_server():
            (server,) = jail._servers.values()
            server._server.kill()

        with pytest.raises(Outage):
            play_match(jail, spec_of(GREEDY, GREEDY, deals=20), kill_server)
        assert check_bundle(jail, GREEDY).ok
        assert not running_bots(jail)


@pytest.mark.slow
def test_spare_containers_are_confined_used_once_and_replaced_when_they_die():
    with open_or_skip("docker") as docker:
        docker.keep_ready(2)
        wait_for(lambda: len(docker.api.containers(filters=label_of(docker))) == 2, "the spares")
        first = running_bots(docker)
        docker.api.kill(first[0])
        wait_for(lambda: any(spare.has_failed for spare in docker._spares), "the kill")
        docker.keep_ready(2)
        assert all(proof.holds for proof in run_selftest(docker))
        wait_for(lambda: not running_bots(docker), "both spares to be used up")
        docker.keep_ready(2)
    with open_or_skip("docker", arena=docker.options.arena) as again:
        assert not running_bots(again)


def label_of(docker):
    return {"label": f"raurau.arena={docker.options.arena}"}
