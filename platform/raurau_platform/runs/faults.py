"""A draft's fault, with the line that caused it and the cure."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

from raurau_platform.core.errors import Refused
from raurau_platform.drafts.files import BotFiles, syntax_problems
from raurau_sandbox import Bundle, BundleError, Remark

_FRAME = re.compile(r'^  File "(.+)", line ([1-9][0-9]{0,7})\b', re.MULTILINE)
# The sandbox adds its advice, if it has any, after the place of the error.
_WITH_ADVICE = re.compile(r"(.*, line \d+\))\. (.+)", re.DOTALL)
_CURES = {
    "syntax": "Python cannot read this line. Look for a missing colon, bracket or quotation mark "
    "here or just above, and check the indentation.",
    "illegal": "Return one of view.legal_moves on every way through choose(). It always holds a "
    "move, so end with `return view.legal_moves[0]`.",
    "timeout": "Make sure that each loop ends, and never sleep or wait. If the bot searches, "
    "spend only a share of view.time_left on a decision.",
    "memory": "Look for a list that grows without end, and clear it in on_game_start().",
    "crash": "Print the values that this line uses, and run again. The same deal comes back.",
}
# The first pattern that a crash's message has.
_CURES_BY_MESSAGE = {
    "ModuleNotFoundError": "Check the spelling. A bot can import the standard library, raurau, "
    "NumPy, and its own files, which you add in the menu Files.",
    "ImportError: cannot import name": "Check the spelling. Ctrl+Space lists the names of raurau.",
    "FileNotFoundError": "Name the file just as its tab does, or add it in the menu Files.",
    "has no method choose": "Give the class a method `def choose(self, view):`, indented under it.",
    "TypeError: .* argument": "The call and the function disagree on its arguments. Point at the "
    "name to see them. A method's first parameter is `self`.",
    "ValueError: .*empty": "The list is empty here. Check that first, or give max() a `default`.",
    "NameError": "Check the spelling, and that the name is imported or set before this line.",
    "UnboundLocalError": "Give the variable a value before the `if` or the loop that sets it.",
    "'NoneType' object has no attribute": "The value before the dot is None here, as `view.top` "
    "can be. Check for that first.",
    "'(Play|Draw|Take|Pass|End|Meld|LayOff)' object has no attribute": "Each kind of move has its "
    "own fields. Check the kind first, as in `isinstance(move, Play)`.",
    "AttributeError": "Check the spelling. Press Ctrl+Space after the dot to see what is there.",
    "IndexError": "The list is shorter here than the code expects, and may be empty. Check its "
    "length first.",
    "KeyError": "Check with `in` first, or use .get() with a default.",
    "ZeroDivisionError": "Check that the divisor is not 0. A hand or the stock can be empty.",
    "TypeError": "A value is of another kind than expected, and is often None. Check that each "
    "function returns something on every way through it.",
    "RecursionError": "Give the function a case in which it does not call itself.",
}

# An illegal move leaves no traceback. Appended to the bot's file, this turns the move into an
# exception at the line where choose() returned it. It runs in the sandbox, like the rest.
_RAISE_AT_RETURN = """

def _raise_at_return(bot_class):
    import sys, types
    choose = bot_class.choose

    def checked(self, view):
        frames = []
        sys.setprofile(lambda frame, *_: (frames.append(frame), sys.setprofile(None)))
        move = choose(self, view)
        if str(move).lower() in (str(legal).lower() for legal in view.legal_moves):
            return move
        place = types.TracebackType(None, frames[0], frames[0].f_lasti, frames[0].f_lineno)
        raise ValueError(move).with_traceback(place)

    bot_class.choose = checked

_raise_at_return({name})
"""


@dataclass(frozen=True)
class Fault:
    cause: str
    message: str
    cure: str
    file: str | None = None
    line: int | None = None
    traceback: str = ""
    game: int | None = None
    move: int | None = None
    """The move's number, from 1."""


def unreadable(files: BotFiles, error: BundleError) -> Fault:
    """The fault of files that are no bot. Apart from a syntax error, the message has the cure."""
    with suppress(Refused):  # too large to parse, which `error` says too
        for problem in syntax_problems(files.texts):
            message = f"SyntaxError: {problem.message}"
            return Fault("syntax", message, _CURES["syntax"], problem.file, problem.line)
    return Fault("files", str(error), "")


def fault_in_game(cause: str, remark: Remark, game: int, files: BotFiles) -> Fault:
    message, cure = remark.fault, _CURES.get(cause, "")
    if cause == "crash":
        message, cure = _split_crash(message)
    _, heading, frames = remark.log.removesuffix(f"{remark.fault}\n").rpartition("Traceback (")
    traceback = heading + frames if heading else ""
    move = remark.move_number
    fault = Fault(cause, message, cure, traceback=traceback, game=game, move=move)
    return with_line(fault, remark, files)


def _split_crash(text: str) -> tuple[str, str]:
    """A crash's message and its one cure: the editor's own, else the sandbox's, else the usual."""
    advised = _WITH_ADVICE.fullmatch(text)
    message, advice = advised.groups() if advised else (text, _CURES["crash"])
    own = (cure for pattern, cure in _CURES_BY_MESSAGE.items() if re.search(pattern, message))
    return message, next(own, advice)


def with_line(fault: Fault, remark: Remark, files: BotFiles) -> Fault:
    """Add the innermost line of the remark's traceback that lies in the editor's files."""
    for path, line in reversed(_FRAME.findall(remark.log)):
        # A bundle drops the folders that only wrap the bot.
        names = sorted((name for name in files.texts if f"/{name}".endswith(f"/{path}")), key=len)
        if names and int(line) <= files.texts[names[0]].count("\n") + 1:
            return replace(fault, file=names[0], line=int(line))
    return fault


def raising_at_illegal_moves(bundle: Bundle) -> Bundle:
    """The same bot, except that an illegal move shows where it was returned."""
    file, name, _ = bundle.entry
    code = bundle.files[file] + _RAISE_AT_RETURN.format(name=name).encode()
    return Bundle({**bundle.files, file: code}, bundle.entry)
