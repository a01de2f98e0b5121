"""Turns an upload into a checked bundle, and plays matches between bundles in sandboxes.

The package is internal, except that the tests which `raurau review` saves import `decision_in`.
"""

from raurau_sandbox.checks.selftest import run_selftest
from raurau_sandbox.checks.upload_check import Verdict, check_bundle
from raurau_sandbox.isolation.base import Sandbox, SandboxOptions
from raurau_sandbox.isolation.choice import KINDS, open_sandbox
from raurau_sandbox.isolation.errors import Outage, SandboxUnavailable
from raurau_sandbox.referee.clock import Clock
from raurau_sandbox.referee.in_process import decision_in
from raurau_sandbox.referee.match import MatchResult, play_match, play_matches
from raurau_sandbox.referee.reports import BotReport, Remark
from raurau_sandbox.referee.spec import Entrant, MatchSpec
from raurau_sandbox.uploads.bundle import MB, Bundle, UploadLimits
from raurau_sandbox.uploads.errors import BundleError
from raurau_sandbox.uploads.house import HOUSE_BOTS, house_entrants
from raurau_sandbox.uploads.reader import read_bot, read_upload

__all__ = [
    "HOUSE_BOTS",
    "KINDS",
    "MB",
    "BotReport",
    "Bundle",
    "BundleError",
    "Clock",
    "Entrant",
    "MatchResult",
    "MatchSpec",
    "Outage",
    "Remark",
    "Sandbox",
    "SandboxOptions",
    "SandboxUnavailable",
    "UploadLimits",
    "Verdict",
    "check_bundle",
    "decision_in",
    "house_entrants",
    "open_sandbox",
    "play_match",
    "play_matches",
    "read_bot",
    "read_upload",
    "run_selftest",
]
