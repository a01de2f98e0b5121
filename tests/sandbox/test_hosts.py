"""The sandboxes on hosts unlike the one that runs the tests."""

import errno
import subprocess
import sys

import pytest

from support.sandboxes import as_ordinary_user
from support.services import missing

IN_THE_JAIL = """
import os
from raurau_sandbox import run_selftest
from support.modules import module_bot
from support.sandboxes import *

SEARCHER = '''
import os
from raurau import Bot, sim

print(os.getuid(), end="")

class Searcher(Bot):
    def choose(self, view):
        scores = sim.playouts(view, n=2, seed=self.rng)
        return max(scores, key=scores.get)
'''
assert os.geteuid() != 0
jail = open_sandbox("jail")
assert not [proof for proof in run_selftest(jail) if not proof.holds]
result = play_first_block(jail, spec_of(bundle_of({"bot.py": SEARCHER}), module_bot()))
assert forfeits_of(result) == [{}], list(map(log_of, result.reports))
print("shared" if int(log_of(result.reports[0])) == os.getuid() else "own", "namespace")
"""


@pytest.mark.parametrize(
    "refusal", [errno.EPERM, pytest.param(errno.ENOSPC, marks=pytest.mark.slow)]
)
def test_the_jail_holds_for_an_ordinary_user_who_is_refused_namespaces(jail, refusal):
    assert as_ordinary_user(IN_THE_JAIL, unshare_fails_with=refusal) == "shared namespace\n"


@pytest.mark.slow
def test_the_jail_holds_for_an_ordinary_user_with_namespaces(jail):
    if as_ordinary_user("import ctypes; print(ctypes.CDLL(None).unshare(0x10000000))") != "0\n":
        missing("this host refuses user namespaces")
    assert as_ordinary_user(IN_THE_JAIL) == "own namespace\n"


def test_an_earlier_failure_of_a_c_function_is_not_taken_for_a_lack_of_landlock(jail):
    program = (
        "import ctypes, raurau_sandbox; ctypes.set_errno(1); raurau_sandbox.open_sandbox('jail')"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
