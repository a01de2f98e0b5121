"""Plays a block. The game stays out here, and each seat is sent only its own view."""

from collections.abc import Callable, Container, Iterator
from contextlib import ExitStack, contextmanager
from selectors import DefaultSelector

from raurau import IllegalMove, NotationError
from raurau.driver import Driver
from raurau.house import GreedyBot
from raurau.record import Recorder
from raurau.seeds import bot_seed, player_key
from raurau_sandbox.isolation.base import Sandbox
from raurau_sandbox.isolation.errors import Fault
from raurau_sandbox.referee.benching import BENCHED, BENCHED_REASON, Bench
from raurau_sandbox.referee.clock import Clock
from raurau_sandbox.referee.reports import GameReport
from raurau_sandbox.referee.seat import Seat
from raurau_sandbox.referee.spec import (
    Block,
    BlockResult,
    MatchSpec,
    PlayedGame,
)
from raurau_sandbox.uploads.bundle import Bundle


def play_block(
    sandbox: Sandbox, spec: MatchSpec, block: Block, on_game: Callable[[], object] | None = None
) -> BlockResult:
    """Raises `Outage` for a fault of ours. `on_game` is called after each game, and may raise."""
    played = []
    with Referee(sandbox, spec, block) as referee:
        for deal in block.deals:
            played.append(referee.play(deal))
            if on_game:
                on_game()
    return BlockResult(block, tuple(played))


class Referee(ExitStack):
    """Plays a block's games one by one. A house bot plays for the entrants in `house`."""

    def __init__(
        self, sandbox: Sandbox, spec: MatchSpec, block: Block, house: Container[int] = ()
    ) -> None:
        super().__init__()
        self._spec, self._block = spec, block
        bundles = [spec.entrants[entrant].bundle for entrant in block.seating]
        seats = self.enter_context(seated(sandbox, bundles, spec.clock))
        self._seats = {n: seat for n, seat in enumerate(seats) if block.seating[n] not in house}
        self._bench = Bench(len(seats))

    def warm_up(self) -> None:
        """Start the sandboxes ahead of time. They stay empty until the first game."""
        for seat in self._seats.values():
            seat.launch()

    def play(self, deal: int) -> PlayedGame:
        position = deal, self._block.rotation
        table = _Table(self._spec, self._block, deal, self._seats)
        game = table.play(self._bench.benched_at(position))
        self._bench.add(position, game.record)
        return game


@contextmanager
def seated(sandbox: Sandbox, bundles: list[Bundle], clock: Clock) -> Iterator[list[Seat]]:
    """Seats whose processes are all gone afterwards, whatever is raised."""
    with DefaultSelector() as selector, ExitStack() as cleanup:
        seats = [Seat(sandbox, bundle, clock, selector) for bundle in bundles]
        for seat in seats:
            cleanup.callback(seat.wait_stopped)
        for seat in seats:
            cleanup.callback(seat.stop)
        yield seats


def bring_up(seats: list[Seat]) -> None:
    """Start sandboxes side by side, up to the point where their bots can be loaded."""
    for step in (Seat.launch, Seat.send_files, Seat.wait_confined):
        for seat in seats:
            step(seat)


class _Table:
    """One game."""

    def __init__(self, spec: MatchSpec, block: Block, deal: int, seats: dict[int, Seat]) -> None:
        self._seats, self._seating = seats, block.seating
        self._recorder = Recorder(spec.rules, spec.key, deal, block.seating)
        self._game = self._recorder.game
        self._seeds = [
            bot_seed(player_key(spec.key, entrant), deal, number)
            for number, entrant in enumerate(block.seating)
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
        return PlayedGame(recorder.finish(), tuple(reports))

    def _playing(self) -> list[int]:
        return [number for number in self._seats if number not in self._recorder.forfeits]

    def _load_bots(self) -> None:
        fresh = [number for number in self._playing() if not self._seats[number].is_ready]
        bring_up([self._seats[number] for number in fresh])
        self._ask_all(fresh, lambda seat, n: seat.ask_to_load(self._game.rules, self._seeds[n]))

    def _play_out(self) -> None:
        recorder, game = self._recorder, self._game
        self._ask_all(self._playing(), lambda seat, n: seat.ask_to_start(game, n, self._seeds[n]))
        while not recorder.is_over:
            number = game.to_move
            assert number is not None
            if number in recorder.forfeits or number not in self._seats:
                recorder.apply(self._stand_in(number).decide(game.view(number)).move)
                continue
            try:
                self._decide(number)
            except Fault as fault:
                self._forfeit(number, fault)
        places = recorder.finish().places
        self._ask_all(self._playing(), lambda seat, _: seat.ask_to_end(places))

    def _decide(self, number: int) -> None:
        seat = self._seats[number]
        seat.ask_to_choose()
        reply = seat.answer(len(self._recorder.moves))
        try:
            self._recorder.apply(seat.move_of(reply), call=reply.get("call") is not False)
        except (IllegalMove, NotationError) as error:
            raise Fault("illegal", "made an illegal move", str(error)) from None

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
        if number not in self._stand_ins:
            self._stand_ins[number] = Driver(GreedyBot())
            self._stand_ins[number].start(self._game.view(number), self._seeds[number])
        return self._stand_ins[number]
