"""A table as text for a terminal, and as HTML for a notebook."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from typing import TYPE_CHECKING, NamedTuple

from raurau.cards import SUIT_NAMES, Card, write_cards
from raurau.engine.narration import SUIT_SYMBOLS, describe_forfeit, describe_result, describe_step

if TYPE_CHECKING:
    from raurau.game import Game
    from raurau.record import GameRecord
    from raurau.view import View

_ENDINGS = {
    "out": "all but one are out",
    "stalemate": "nobody can move",
    "turn_limit": "the turn limit is reached",
}
_STYLE = """<style>
.raurau{display:inline-block;padding:10px 14px;border-radius:10px;background:#17573b;color:#fff;
font:14px/2 system-ui,sans-serif;text-align:left}
.raurau .row{display:flex;gap:12px}
.raurau .row>span:first-child{flex:0 0 9em;overflow:hidden;white-space:nowrap}
.raurau b{display:inline-block;min-width:2.5em;margin:0 3px 3px 0;border-radius:4px;
background:#fff;color:#111;text-align:center}
.raurau b.red{color:#c01022}.raurau b.back{min-width:1em;background:#93aed6}
.raurau .told{max-width:44em;min-height:4em}
.raurau input{width:20em;max-width:60%;vertical-align:middle}
</style>"""
# The handlers are inline, since a notebook does not run a cell's scripts everywhere.
_SHOW_FRAME = "this.parentNode.querySelectorAll('.frame').forEach((f,n)=>f.hidden=n!=this.value)"
_STEP = "var s=this.parentNode.querySelector('input');s.stepUp({});s.oninput()"


class Row(NamedTuple):
    label: str
    cards: Sequence[Card] = ()
    hidden: int = 0
    text: str = ""


def view_rows(view: View) -> list[Row]:
    seats = range(view.rules.players)
    names = [f"seat {seat}{' (you)' * (seat == view.seat)}" for seat in seats]
    rows = list(_rows(view, [view.known_cards(seat) for seat in seats], names))
    if view.legal_moves:
        rows.append(Row("legal", text=", ".join(map(str, view.legal_moves))))
    return rows


def game_rows(game: Game, names: Sequence[str] = ()) -> list[Row]:
    views = [game.view(seat) for seat in range(game.rules.players)]
    names = names or [f"seat {view.seat}" for view in views]
    return list(_rows(views[0], [view.hand for view in views], names))


def _rows(view: View, hands: Sequence[Sequence[Card]], names: Sequence[str]) -> Iterator[Row]:
    to_move = None if view.ended else view.turn if view.asking is None else view.asking
    for seat, (name, cards) in enumerate(zip(names, hands, strict=True)):
        text = "to move" if seat == to_move else ""
        if seat in view.finished:
            text = f"out, in place {view.finished.index(seat) + 1}"
        yield Row(name, cards, view.hand_sizes[seat] - len(cards), text)
    demands = {
        f"{SUIT_NAMES.get(view.wish or '')} wished for": view.wish,
        f"{view.pending_draw} to draw": view.pending_draw,
    }
    yield Row("top", view.discard[-1:], text=_those_set(demands) if view.discard else "none")
    for index, meld in enumerate(view.melds):
        yield Row(f"meld {index}", meld)
    yield Row("piles", text=f"{view.stock_size} in the stock, {len(view.discard)} discarded")
    state = {
        f"{view.turns} played": True,
        "in falling order of seats": view.direction < 0,
        "Mau-Mau move made": view.maumau_done,
        "Rommé move made": view.romme_done,
        "a missed call can be caught": view.asking is not None,
        f"over: {_ENDINGS.get(view.ended or '')}": view.ended,
    }
    yield Row("turns", text=_those_set(state))


def _those_set(texts: Mapping[str, object]) -> str:
    return ", ".join(text for text, value in texts.items() if value)


def as_text(rows: Sequence[Row]) -> str:
    width, lines = max(len(row.label) for row in rows), []
    for label, cards, hidden, text in rows:
        shown = " ".join(filter(None, [write_cards(cards), *"?" * hidden]))
        lines.append(
            f"{label:{width}}  {f'{shown}  ({text})' if shown and text else shown or text}"
        )
    return "\n".join(lines)


def as_html(rows: Iterable[Row]) -> str:
    return f'{_STYLE}<div class="raurau">{_html_rows(rows)}</div>'


def record_as_html(record: GameRecord, names: Sequence[str], title: str) -> str:
    """A recorded game with a slider and two buttons, to step through its moves."""
    games, told = [record.start()], ["The deal."]
    last = record.last_move_number
    for step in record.steps():
        games.append(step.game)
        told.append(f"Move {step.move_number} of {last}. {describe_step(step, names)}")
        if note := record.notes.get(step.number):
            told[-1] += f" Note: {note}"
    if last > len(record.moves):
        games.append(games[-1])
        told.append(f"Move {last} of {last}.")
    for forfeit in record.forfeits:
        told[forfeit.move_number] += f" {describe_forfeit(forfeit, names)}"
    told[-1] += f" {describe_result(record.places, games[-1].view(0).ended, names)}"
    frames = "".join(
        f'<div class="frame"{" hidden" * (number > 0)}><div class="told">{escape(text)}</div>'
        f"{_html_rows(game_rows(game, names))}</div>"
        for number, (game, text) in enumerate(zip(games, told, strict=True))
    )
    return (
        f'{_STYLE}<div class="raurau"><div>{escape(title)}</div>'
        f'<button onclick="{_STEP.format(-1)}">Back</button> '
        f'<input type="range" aria-label="Move" max="{len(games) - 1}" value="0" '
        f'oninput="{_SHOW_FRAME}"> <button onclick="{_STEP.format(1)}">Next</button>{frames}</div>'
    )


def _html_rows(rows: Iterable[Row]) -> str:
    return "".join(
        f'<div class="row"><span>{escape(label)}</span><span>{"".join(map(_html_card, cards))}'
        f"""{'<b class="back">&nbsp;</b>' * hidden} {escape(text)}</span></div>"""
        for label, cards, hidden, text in rows
    )


def _html_card(card: Card) -> str:
    colour = ' class="red"' if card.suit in "DH" else ""
    return f"<b{colour}>{card.rank}{SUIT_SYMBOLS[card.suit]}</b>"
