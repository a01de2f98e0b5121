"""What authors wrote against a released SDK goes on working. Never change released-bots/."""

import pickle
import runpy
from pathlib import Path

import pytest

from support.commands import raurau

SAMPLES = Path(__file__).with_name("released-bots") / "format-2"


def test_a_bot_that_imports_modules_and_unpickles_the_sdks_types_plays(desk):
    assert "no fault" in raurau("check", SAMPLES / "pickler").stdout


def test_the_tests_that_a_review_saved_still_judge_a_bot():
    saved = runpy.run_path(str(SAMPLES / "saved_by_review.py"))
    with pytest.raises(AssertionError):  # the bot is the one that made the mistake
        saved["test_does_not_take_1"]()


def test_a_pickled_net_batch_and_state_are_as_they_were():
    """The sample was made with the oldest NumPy, which cannot read a newer one's pickles."""
    kept = pickle.loads((SAMPLES.with_name("format-3") / "training.pickle").read_bytes())
    assert kept["net"](kept["batch"].observe(encoding=2)) == pytest.approx(kept["values"])
    assert kept["state"].position() == kept["position"]
