"""Checks that a bot plays the same games for the same seed, and if not, finds out why.

Playing twice shows whether it differs. Its source shows whether that may be because it watches the
clock, which is allowed.
"""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress

from raurau import Rules
from raurau_platform.workbench.terminal import one_line
from raurau_sandbox import Bundle, Entrant, MatchSpec, Sandbox
from raurau_sandbox.referee.block import Referee
from raurau_sandbox.referee.spec import TRUSTED_GREEDY, Block

# A bot with a suspect call gets more deals, since it may use that generator only rarely.
_DEALS, _DEALS_FOR_A_SUSPECT = 6, 25
_TAKES_A_SEED = re.compile(
    r"(^|\.)(Random|default_rng|RandomState|SeedSequence|MT19937|PCG64(DXSM)?|Philox|SFC64)$"
    r"|(random|rng)\.seed$"
)
_TAKES_NO_SEED = re.compile(r"(^|\.)(SystemRandom|urandom|uuid4)$|^secrets\.")
_CHANGING_SEED = re.compile(r"^None$|\b(time|time_ns|perf_counter|monotonic|now|getpid)\(")
_CLOCK = re.compile(
    r"time_left|os\.times|(import|from) .*\b(time|timeit|datetime|signal|threading)\b"
)
_GUESS = "It may make an unseeded generator"
_CURE = (
    "So neither a match nor `raurau debug` can repeat its games. Use `self.rng`, which is seeded "
    "for each game, or seed yours from it in on_game_start: "
    "`np.random.default_rng(self.rng.getrandbits(64))`."
)


def repeatability_warning(sandbox: Sandbox, bundle: Bundle) -> str:
    """A warning for a bot that is not repeatable. Empty if it is, or if it watches the clock."""
    if bundle.is_module:  # the only random numbers that a module can get are seeded
        return ""
    sources = dict(_sources_in_use(bundle))
    suspects = [
        f"{one_line(ast.unparse(call))[:100]} in {one_line(file)}, line {call.lineno}"
        for file, tree in sources.items()
        for call in _unseeded_calls(tree)
    ]
    if not suspects and any(_CLOCK.search(ast.unparse(tree)) for tree in sources.values()):
        return ""
    if not _plays_differently(sandbox, bundle, _DEALS_FOR_A_SUSPECT if suspects else _DEALS):
        return ""
    cause = f"It makes an unseeded generator: {suspects[0]}" if suspects else _GUESS
    return f"the bot played the same deal differently twice. {cause}. {_CURE}"


def _plays_differently(sandbox: Sandbox, bundle: Bundle, deals: int) -> bool:
    spec = MatchSpec(Rules(2), [Entrant("", bundle), TRUSTED_GREEDY], deals, b"repeat")
    block = Block(range(deals), 0, (0, 1))
    with Referee(sandbox, spec, block) as first, Referee(sandbox, spec, block) as second:
        for deal in block.deals:
            one, other = first.play(deal).record, second.play(deal).record
            if one.forfeits or other.forfeits:
                return False
            if one.moves != other.moves:
                return True
    return False


def _sources_in_use(bundle: Bundle) -> Iterator[tuple[str, ast.Module]]:
    """Parse the bot's file and those that it imports, without their `__main__` blocks."""
    waiting = [bundle.entry.file]
    others = {name for name in bundle.files if name.endswith(".py")} - {*waiting}
    for file in waiting:
        with suppress(SyntaxError, ValueError, RecursionError):
            tree = ast.parse(bundle.files[file])
            tree.body = [node for node in tree.body if not _is_for_a_script(node)]
            imports = (n for n in ast.walk(tree) if isinstance(n, ast.Import | ast.ImportFrom))
            words = {word for node in imports for word in re.findall(r"\w+", ast.unparse(node))}
            found = sorted(name for name in others if _module_name(name) in words)
            others -= {*found}
            waiting += found
            yield file, tree


def _module_name(file: str) -> str:
    return file.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2]


def _is_for_a_script(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and "__main__" in ast.unparse(node.test)


def _unseeded_calls(tree: ast.Module) -> Iterator[ast.Call]:
    for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
        name = ast.unparse(call.func)
        seed = next((ast.unparse(a) for a in (*call.args, *(k.value for k in call.keywords))), None)
        if _TAKES_NO_SEED.search(name) or (
            _TAKES_A_SEED.search(name) and _CHANGING_SEED.search(str(seed))
        ):
            yield call
