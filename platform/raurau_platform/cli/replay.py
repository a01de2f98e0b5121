import click

from raurau import GameRecord, Replay
from raurau.engine.narration import game_log
from raurau.record import move_number
from raurau_platform.cli.authoring import AuthorCommand
from raurau_platform.core.errors import Refused
from raurau_platform.viewer.anchors import Anchor
from raurau_platform.workbench.browsing import new_pages_folder, open_in_browser
from raurau_platform.workbench.positions import position_after
from raurau_platform.workbench.replays import checked_game, open_replay
from raurau_platform.workbench.terminal import ProgressBar, notice, one_line, say, say_json

_GAMES_IN_A_PAGE = 200
_LOSSES_LISTED = 12
_GAMES_SEARCHED_FOR_LOSSES = 2000


@click.command(cls=AuthorCommand)
@click.argument("place", metavar="FILE|URL")
@click.option(
    "--game",
    type=click.IntRange(min=1),
    metavar="N",
    help="Which game to show. By default, the first.",
)
@click.option("--web", is_flag=True, help="Open the viewer in your browser.")
@click.option(
    "--position",
    type=click.IntRange(min=1),
    metavar="MOVE",
    help="Print the position before this move, for Game.from_position in a test.",
)
def replay(place: str, game: int | None, web: bool, position: int | None) -> None:
    """Show a game of a replay file, or of a match or game page in an arena."""
    source = open_replay(place, lazily=True)
    number = game or source.game or 1
    record = checked_game(source.replay, number)
    if position:
        if position > len(record.moves) + 1:
            raise Refused(f"Game {number} has only {len(record.moves)} moves.")
        say_json(position_after(record, position - 1).position())
    elif web:
        _open_viewer(source.replay, number, None if game else source.move)
    else:
        _say_game(source.replay, record, number)
        if len(source.replay.games) > 1 and not (game or source.game):
            _say_losses(source.replay)


def _say_game(replay: Replay, record: GameRecord, number: int) -> None:
    names = replay.names(record)
    say(f"Game {number} of {len(replay.games)}: {' against '.join(names)}\n", bold=True)
    notes = {move_number(made): note for made, note in record.notes.items()}
    for move, text in game_log(record, names):
        say(f"{move or '':>4}  {one_line(text)}")
        for line in notes.pop(move, "").splitlines() if move else ():
            say(f"        note: {line}", "cyan")


def _say_losses(replay: Replay) -> None:
    say("\nChoose another game with --game N.")
    places = [record.player_places() for record in replay.games[:_GAMES_SEARCHED_FOR_LOSSES]]
    for index, player in enumerate(replay.players):
        lost = [str(n) for n, game in enumerate(places, start=1) if game[index] > min(game)]
        more = ", ..." if len(lost) > _LOSSES_LISTED else ""
        if not more and len(places) < len(replay.games):
            more = f" of the first {len(places):,}"
        say(f"  {player.name} lost {', '.join(lost[:_LOSSES_LISTED]) or 'none'}{more}")


def _open_viewer(replay: Replay, number: int, move: Anchor | None) -> None:
    from raurau_platform.viewer.export import export_site, shortcut_to  # the log needs no Jinja

    first = number - (number - 1) % _GAMES_IN_A_PAGE
    shown = range(first, min(first + _GAMES_IN_A_PAGE, len(replay.games) + 1))
    try:
        with ProgressBar("Writing the viewer"):
            page = export_site(replay, new_pages_folder(), games=shown, reviewed=[number, *shown])
    except ValueError as error:
        raise Refused(f"This replay is damaged: {error}.") from None
    if len(shown) < len(replay.games):
        notice(f"The page holds games {first:,} to {shown[-1]:,}. For another, use --game.")
    address = shortcut_to(page, number, move)
    say(address)
    open_in_browser(address)
