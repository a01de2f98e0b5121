"""What the commands that run bots share: options for the sandbox, the rules and the clock."""

from collections.abc import Callable
from dataclasses import asdict
from secrets import randbits
from typing import Any

import click

from raurau import RANKS, Rules
from raurau.rules import EFFECTS, fewest_decks
from raurau_platform.cli.authoring import AuthorCommand, json_option
from raurau_platform.core.cores import all_cores
from raurau_platform.workbench.matches import PlayOptions
from raurau_platform.workbench.terminal import one_line
from raurau_sandbox import KINDS, BundleError, Clock, Outage, SandboxUnavailable

Command = Callable[..., None]

_OFF = "off"
_CLOCK_HELP = {
    "per_game": "CPU seconds that a bot gets for each game.",
    "per_decision": "CPU seconds added to a bot's clock for each decision.",
    "start": "CPU seconds for loading a bot.",
}
_EFFECT_HELP = {
    "draw_two": "makes the next player draw two",
    "wish": "wishes for a suit",
    "reverse": "reverses the direction of play",
    "skip": "skips the next player",
}


class BotCommand(AuthorCommand):
    """A command that runs bots. Errors of a bundle or a sandbox become messages too."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (BundleError, SandboxUnavailable) as error:
            raise click.ClickException(one_line(error)) from None
        except Outage as error:
            raise click.ClickException(one_line(f"Through no fault of a bot, {error}.")) from None


sandbox_option = click.option(
    "--sandbox",
    "kind",
    type=click.Choice(KINDS),
    default="auto",
    envvar="RAURAU_SANDBOX",
    show_default=True,
    show_envvar=True,
    help="Where the bots run. auto tries docker, then jail. Except in a tournament, it then falls "
    "back to none, which is unconfined.",
)

_cores_option = click.option(
    "--cores",
    type=click.IntRange(min=1),
    metavar="N",
    default=all_cores,
    help="How many cores to use. By default, all. It does not change the results.",
)


def match_options(command: Command) -> Command:
    """Add the options of every command that plays matches.

    The command gets `as_json`, `kind` and `cores`. The other values are for `read_terms`.
    """
    seed_option = click.option(
        "--seed", help="Any text or number. The same seed gives the same games."
    )
    return _with_options(
        command, [json_option, sandbox_option, _cores_option, seed_option, rules_and_clock_options]
    )


def rules_and_clock_options(command: Command) -> Command:
    """Add the options whose values are for `read_rules_and_clock`."""
    rules, clock = Rules(), Clock()
    options = [
        click.option(
            "--decks",
            type=int,
            help="How many decks: 1 to 4. By default, as few as the table needs.",
        ),
        _option("--hand-size", rules.hand_size, "Cards dealt to each player: 7 to 10."),
        *(
            _option(
                _flag(effect),
                getattr(rules, effect),
                f"The rank that {_EFFECT_HELP[effect]}, or '{_OFF}'.",
                type=click.Choice([*RANKS, _OFF], case_sensitive=False),
                metavar="RANK",
            )
            for effect in EFFECTS
        ),
        *(
            _option(_flag(f"time_{name}"), getattr(clock, name), text)
            for name, text in _CLOCK_HELP.items()
        ),
    ]
    return _with_options(command, options)


def _with_options(command: Command, options: list[Callable[[Command], Command]]) -> Command:
    for option in reversed(options):
        option(command)
    return command


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _option(flag: str, default: object, help: str, **more: Any) -> Callable[[Command], Command]:
    return click.option(flag, default=default, show_default=True, help=help, **more)


def read_terms(players: int, values: dict[str, Any]) -> PlayOptions:
    """Turn the options' values into rules, a clock and a seed, which is drawn if none is given."""
    seed = str(randbits(32)) if values["seed"] is None else values["seed"]
    return PlayOptions(*read_rules_and_clock(players, values), seed)


def read_rules_and_clock(players: int, values: dict[str, Any]) -> tuple[Rules, Clock]:
    effects = {effect: None if values[effect] == _OFF else values[effect] for effect in EFFECTS}
    decks, hand_size = values["decks"], values["hand_size"]
    if decks is None:
        decks = fewest_decks(players, hand_size)
    try:
        rules = Rules(players, decks, hand_size, **effects)
        return rules, Clock(**{name: values[f"time_{name}"] for name in _CLOCK_HELP})
    except ValueError as error:
        raise click.UsageError(f"{error}.") from None


def options_to_repeat(terms: PlayOptions, kind: str) -> list[object]:
    """The command-line options that repeat a match on these terms. Defaults are left out."""

    def values(rules: Rules, clock: Clock) -> dict[str, object]:
        return asdict(rules) | {f"time_{name}": getattr(clock, name) for name in _CLOCK_HELP}

    usual = values(Rules(), Clock()) | {"players": terms.rules.players}
    options: list[object] = ["--seed", terms.seed]
    for name, value in values(terms.rules, terms.clock).items():
        if value != usual[name]:
            options += [_flag(name), _OFF if value is None else value]
    return options if kind == "auto" else [*options, "--sandbox", kind]
