"""Turns an upload into a checked bundle, and plays matches between bundles in sandboxes."""

from raurau_sandbox.checks.selftest import Proof, prove
from raurau_sandbox.checks.upload_check import Verdict, check_bundle
from raurau_sandbox.isolation.base import Sandbox, SandboxOptions
from raurau_sandbox.isolation.choice import KINDS, open_sandbox
from raurau_sandbox.isolation.errors import Outage, SandboxUnavailable
from raurau_sandbox.referee.block import play_block
from raurau_sandbox.referee.clock import Clock
from raurau_sandbox.referee.in_process import decision_in
from raurau_sandbox.referee.match import MatchResult, merge_blocks, play_match
from raurau_sandbox.referee.reports import BotReport, Remark
from raurau_sandbox.referee.spec import Block, BlockResult, Entrant, MatchSpec, plan_blocks
from raurau_sandbox.uploads.bundle import MB, Bundle, UploadLimits
from raurau_sandbox.uploads.errors import BundleError
from raurau_sandbox.uploads.reader import HOUSE_BOTS, read_bot, read_upload

__all__ = [
    "HOUSE_BOTS",
    "KINDS",
    "MB",
    "Block",
    "BlockResult",
    "BotReport",
    "Bundle",
    "BundleError",
    "Clock",
    "Entrant",
    "MatchResult",
    "MatchSpec",
    "Outage",
    "Proof",
    "Remark",
    "Sandbox",
    "SandboxOptions",
    "SandboxUnavailable",
    "UploadLimits",
    "Verdict",
    "check_bundle",
    "decision_in",
    "merge_blocks",
    "open_sandbox",
    "plan_blocks",
    "play_block",
    "play_match",
    "prove",
    "read_bot",
    "read_upload",
]
