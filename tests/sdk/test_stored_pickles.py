import pickle
import random
import subprocess
import sys

from raurau import Game, Rules


def test_a_sampled_view_opens_under_the_module_names_of_format_2():
    view = Game(Rules(), seed=1).view(0)
    expected = view.sample(random.Random(1)).view(1).hand
    stored = pickle.dumps(view, protocol=3).replace(b"raurau.engine.", b"raurau.")
    assert b"raurau.sampling" in stored
    code = (
        "import pickle, random, sys\n"
        "print(pickle.load(sys.stdin.buffer).sample(random.Random(1)).view(1).hand)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], input=stored)
    assert printed.decode().strip() == str(expected)
