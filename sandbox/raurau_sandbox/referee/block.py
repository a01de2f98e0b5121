"""Plays blocks of games. The referee holds the game, and sends each bot only its own view."""

from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from selectors import DefaultSelector

from raurau import Game, GameRecord, IllegalMove, Move, NotationError
from raurau.house import GreedyBot
from raurau.record import Recorder
from raurau.runtime.driver import Driver
from raurau.seeds import bot_seed, player_key
from raurau_sandbox.isolation.base import Sandbox
from raurau_sandbox.isolation.errors import Fault
from raurau_sandbox.referee.benching import BENCHED, BENCHED_REASON, Bench
from raurau_sandbox.referee.clock import Clock
from raurau_sandbox.referee.reports import GameReport
from raurau_sandbox.referee.seat import Seat
from raurau_sandbox.referee.spec import Block, Ending, MatchSpec, PlayedGame
from raurau_sandbox.uploads.bundle import Bundle


@dataclass(frozen=True)
class BlockTask:
    spec: MatchSpec
    block: Block
    bench: Bench
    """Who is benched in the match so far. Another process gets a copy."""


BlockRunner = Callable[[Iterable[BlockTask]], Iterable[list[PlayedGame]]]
"""Plays blocks, here or in other processes, and gives each one's games in the same order."""

Overrule = Callable[[Game, Move, bool], tuple[Move, bool]]
"""Gets each move that a seat has chosen, and whether it calls. Returns what is made instead."""


def play_blocks(
    sandbox: Sandbox,
    tasks: Iterable[BlockTask],
    on_game: Callable[[], object] | None = None,
    played: list[list[PlayedGame]] | None = None,
) -> list[list[PlayedGame]]:
    """Play blocks one after another. Walkovers are skipped, but `on_game` counts them too.

    A caller who hands in `played` finds the finished games there, even after an interruption.
    """
    played = [] if played is None else played
    with ExitStack() as cleanup:
        referees = ((t, cleanup.enter_context(Referee(sandbox, t.spec, t.block))) for t in tasks)
        upcoming = next(referees, None)
        while upcoming:
            (task, referee), upcoming = upcoming, next(referees, None)
            played.append(games := [])
            for deal in task.block.deals:
                if not task.bench.is_walkover(position := (deal, task.block.rotation)):
                    games.append(referee.play(deal))
                    task.bench.add(position, games[-1].record)
                    if upcoming:  # bots and referee take turns, so a core is free for this
                        upcoming[1].warm_up()
                if on_game:
                    on_game()
            referee.close()
    return played


class Referee(ExitStack):
    """Plays a block's games one by one. Closing it stops the bots."""

    def __init__(self, sandbox: Sandbox, spec: MatchSpec, block: Block) -> None:
        super().__init__()
        self._spec, self._block = spec, block
        bundles = [spec.entrants[entrant].bundle for entrant in block.seating]
        seats = self.enter_context(open_seats(sandbox, bundles, spec.clock))
        self._seats = {
            number: seats[number]
            for number, entrant in enumerate(block.seating)
            if not spec.entrants[entrant].trusted_class
        }
        self._bench = Bench(len(seats))

    def warm_up(self) -> None:
        """Start the sandboxes ahead of time. They stay empty until the first game."""
        for seat in self._seats.values():
            seat.launch()

    def move_to(self, spec: MatchSpec, block: Block) -> None:
        """Seat the same bots at another table. They are loaded anew, in the sandboxes they have."""
        by_entrant = {self._block.seating[number]: seat for number, seat in self._seats.items()}
        self._seats = {block.seating.index(entrant): seat for entrant, seat in by_entrant.items()}
        self._spec, self._block, self._bench = spec, block, Bench(len(block.seating))
        for seat in self._seats.values():
            seat.unload()

    def stop_bots(self) -> None:
        """Their next game gets fresh sandboxes."""
        for seat in self._seats.values():
            seat.stop()

    def play(self, deal: int) -> PlayedGame:
        position = deal, self._block.rotation
        table = _Table(self._spec, self._block, deal, self._seats)
        game = table.play(self._bench.benched_at(position))
        self._bench.add(position, game.record)
        return game

    def play_overruled(self, deal: int, overrule: Overrule) -> GameRecord:
        """Play a deal as an experiment, for a review. A fault in it benches nobody."""
        return _Table(self._spec, self._block, deal, self._seats, overrule).play(()).record


@contextmanager
def open_seats(sandbox: Sandbox, bundles: list[Bundle], clock: Clock) -> Iterator[list[Seat]]:
    """Open a seat for each bundle, and stop all their processes on leaving."""
    with DefaultSelector() as selector, ExitStack() as cleanup:
        seats = [Seat(sandbox, bundle, clock, selector) for bundle in bundles]
        for seat in seats:
            cleanup.callback(seat.wait_stopped)
        for seat in seats:
            cleanup.callback(seat.stop)
        yield seats


def start_sandboxes(seats: list[Seat]) -> None:
    """Start sandboxes side by side, up to the point where their bots can be loaded."""
    for step in (Seat.launch, Seat.send_files, Seat.wait_confined):
        for seat in seats:
            step(seat)


class _Table:
    """Plays one game, and turns each bot's `Fault` into a forfeit."""

    def __init__(
        self,
        spec: MatchSpec,
        block: Block,
        deal: int,
        seats: dict[int, Seat],
        overrule: Overrule | None = None,
    ) -> None:
        self._seats, self._seating, self._overrule = seats, block.seating, overrule
        self._recorder = Recorder(spec.rules, spec.key, deal, block.seating)
        self._game = self._recorder.game
        self._seeds = [
            bot_seed(player_key(spec.key, entrant), deal, number)
            for number, entrant in enumerate(block.seating)
        ]
        self._stand_in_classes = [
            spec.entrants[e].trusted_class or GreedyBot for e in block.seating
        ]
        self._stand_ins: dict[int, Driver] = {}

    def play(self, benched: Container[int]) -> PlayedGame:
        recorder = self._recorder
        for number, entrant in enumerate(self._seating):
            if entrant in benched:
                recorder.forfeit(number, BENCHED, BENCHED_REASON)
        if not recorder.is_over:
            self._load_bots()
        if not recorder.is_over:
            self._play_out()
        reports = [GameReport()] * len(self._seating)
        for number, seat in self._seats.items():
            reports[self._seating[number]] = seat.journal.end_game()
        state = self._game._state
        ending = Ending(state.ended or Ending.cause, state.turns)
        return PlayedGame(recorder.finish(), tuple(reports), ending)

    def _active_seats(self) -> list[int]:
        return [number for number in self._seats if number not in self._recorder.forfeits]

    def _load_bots(self) -> None:
        fresh = [number for number in self._active_seats() if not self._seats[number].is_loaded]
        start_sandboxes([self._seats[n] for n in fresh if not self._seats[n].is_started])
        self._ask_all(fresh, lambda seat, n: seat.ask_to_load(self._game.rules, self._seeds[n]))

    def _play_out(self) -> None:
        recorder, game = self._recorder, self._game
        self._ask_all(
            self._active_seats(), lambda seat, n: seat.ask_to_start(game, n, self._seeds[n])
        )
        while not recorder.is_over:
            number = game.to_move
            assert number is not None
            if number in recorder.forfeits or number not in self._seats:
                self._apply(self._stand_in(number).decide(game.view(number)).move)
                continue
            try:
                self._decide(number)
            except Fault as fault:
                self._forfeit(number, fault)
        places = recorder.finish().places
        self._ask_all(self._active_seats(), lambda seat, _: seat.ask_to_end(places))

    def _decide(self, number: int) -> None:
        seat = self._seats[number]
        seat.ask_to_choose()
        reply = seat.answer(len(self._recorder.moves))
        try:
            self._apply(seat.move_of(reply), call=reply.get("call") is not False)
        except (IllegalMove, NotationError) as error:
            raise Fault("illegal", "made an illegal move", str(error)) from None

    def _apply(self, move: Move, call: bool = True) -> None:
        if self._overrule:
            move, call = self._overrule(self._game, move, call)
        self._recorder.apply(move, call)

    def _ask_all(self, numbers: list[int], ask: Callable[[Seat, int], None]) -> None:
        """Ask several seats at once, and then wait for each."""
        for step in (ask, lambda seat, _: seat.answer(len(self._recorder.moves))):
            for number in numbers:
                try:
                    if number not in self._recorder.forfeits:
                        step(self._seats[number], number)
                except Fault as fault:
                    self._forfeit(number, fault)

    def _forfeit(self, number: int, fault: Fault) -> None:
        seat = self._seats[number]
        seat.stop()
        seat.journal.add_fault(len(self._recorder.moves), fault)
        self._recorder.forfeit(number, fault.cause, fault.reason)

    def _stand_in(self, number: int) -> Driver:
        """The house bot that plays in this process, for a trusted seat or one that forfeited."""
        if number not in self._stand_ins:
            self._stand_ins[number] = Driver(self._stand_in_classes[number]())
            self._stand_ins[number].start(self._game.view(number), self._seeds[number])
        return self._stand_ins[number]
