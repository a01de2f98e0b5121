"""Checks an archive by dealing and playing its games again, and recomputing its standings."""

import zipfile
from collections.abc import Callable, Iterator, Sequence
from itertools import product, zip_longest

from raurau import GameRecord, Replay
from raurau.errors import quote
from raurau.record import Recorder, move_number
from raurau.seeds import player_key, seatings
from raurau_platform.brackets.archive import replay_path
from raurau_platform.brackets.formats import Fixture, seed_hash
from raurau_platform.brackets.manifest import Manifest, read_member
from raurau_platform.brackets.results import counts_of_replay, games_won
from raurau_platform.brackets.schedule import Contest
from raurau_platform.core.attempts import attempt_key

# Several times what the longest game takes up.
_BYTES_PER_GAME = 64 * 1024


def problems(
    archive: zipfile.ZipFile,
    manifest: Manifest,
    published_hashes: Sequence[str] = (),
    on_replay: Callable[[Replay], object] = lambda replay: None,
) -> Iterator[str]:
    """Yield a sentence for each fault in the archive, at most one for each match."""
    yield from _seed_problems(manifest, published_hashes)
    yield from _pairing_problems(manifest)
    for fixture in filter(manifest.matches.__contains__, manifest.view.schedule.played):
        path, games = replay_path(fixture), manifest.view.contest.format.games
        try:
            replay = Replay.loads(read_member(archive, path, games * _BYTES_PER_GAME))
            _check_match(manifest, fixture, replay)
            on_replay(replay)
        except ValueError as error:
            yield f"Match of {fixture} ({path}): {error}."
    yield from _standings_problems(manifest)


def _seed_problems(manifest: Manifest, published_hashes: Sequence[str]) -> Iterator[str]:
    real = seed_hash(manifest.seed)
    if manifest.seed_hash.strip().lower() != real:
        yield f"Seed: its hash is {real}, but the archive's hash is {manifest.seed_hash[:80]}."
    known = {real}
    for entry, seed in manifest.late_seeds.items():
        own, claimed = seed_hash(seed), manifest.late_hashes[entry]
        if own != claimed:
            yield f"Seed of entry {entry}: its hash is {own}, but the archive's is {claimed[:80]}."
        elif own in known:
            yield f"Seed of entry {entry}: it is not fresh, so the cards could have been known."
        known.add(own)
    for published in published_hashes:
        if published not in known:
            yield f"Seed: its hash is {real}, but the published hash is {published}."


def _pairing_problems(manifest: Manifest) -> Iterator[str]:
    schedule = manifest.view.schedule
    for fixture in schedule.due:
        yield f"Pairing: the match of {fixture} is missing."
    # After a missing match the later rounds cannot be worked out, so they are not judged.
    known, paired = len(schedule.rounds) if schedule.due else None, set(schedule.played)
    for fixture in manifest.matches:
        if fixture not in paired and (known is None or fixture.round <= known):
            yield f"Pairing: the format does not lead to the match of {fixture}."


def _check_match(manifest: Manifest, fixture: Fixture, replay: Replay) -> None:
    format, played = manifest.view.contest.format, manifest.matches[fixture]
    key = attempt_key(fixture.key(manifest.seed, manifest.late_seeds), played.attempt)
    if replay.rules != manifest.rules:
        raise ValueError("it was played by other rules than the tournament's")
    if len(replay.games) != format.games:
        raise ValueError(f"it has {len(replay.games)} games, not {format.games}")
    planned = product(range(format.deals), seatings(key, 2))
    for number, (game, (deal, seating)) in enumerate(zip(replay.games, planned, strict=True), 1):
        try:
            if (game.deal, game.seating) != (deal, seating):
                raise ValueError(f"it should be deal {deal} with the seating {list(seating)}")
            _check_game(game, Recorder(manifest.rules, key, deal, seating))
        except ValueError as error:
            raise ValueError(f"game {number}: {error}") from None
    if [player.key for player in replay.players] != [player_key(key, n) for n in range(2)]:
        raise ValueError("the bots' own random keys do not come from the seed")
    _check_result(manifest.view.contest, fixture, replay, played.players.index(fixture.first))


def _check_result(contest: Contest, fixture: Fixture, replay: Replay, player: int) -> None:
    counts = counts_of_replay(replay, player)
    if (won := games_won(counts)) != (claimed := contest.results[fixture]):
        raise ValueError(f"entry {fixture.first} won {won:g} games, not the {claimed:g} listed")
    if contest.by_deal is None:
        return
    scores, forfeits = map(list, contest.by_deal[fixture])
    if list(counts.scores) != scores:
        raise ValueError(f"its deals count up to {list(counts.scores)}, not the {scores} listed")
    if contest.version >= 3 and list(counts.forfeits) != forfeits:
        raise ValueError(f"its forfeits are {list(counts.forfeits)}, not the {forfeits} listed")


def _check_game(game: GameRecord, recorder: Recorder) -> None:
    """Deal from the seed, as the referee did, and make the recorded moves."""
    for number, move in enumerate(game.moves):
        try:
            recorder.apply(move, call=number not in game.missed_calls)
        except ValueError as error:
            # With other cards the moves fail too, but the cards are the cause.
            dealt = recorder.finish().shuffles
            _check_shuffles(game.shuffles[: len(dealt)], dealt)
            where = f"move {move_number(number)}"
            raise ValueError(f"{where}, {quote(move)}, is not legal: {error}") from None
    for forfeit in game.forfeits:
        if forfeit.move != len(game.moves):
            raise ValueError(f"it goes on after the forfeit at move {forfeit.move_number}")
        recorder.forfeit(forfeit.seat, forfeit.cause, forfeit.reason)
    true = recorder.finish()
    _check_shuffles(game.shuffles, true.shuffles)
    if not recorder.is_over:
        raise ValueError(f"it stops after move {len(game.moves)}, before the game is over")
    if game.places != true.places:
        raise ValueError(f"the places are {list(true.places)}, not {list(game.places)}")


def _check_shuffles(recorded: tuple[str, ...], true: tuple[str, ...]) -> None:
    for number, (one, other) in enumerate(zip_longest(recorded, true), start=1):
        if one != other:
            raise ValueError(f"shuffle {number} does not come from the seed")


def _standings_problems(manifest: Manifest) -> Iterator[str]:
    if manifest.view.schedule.due:
        return
    lines = zip_longest(manifest.standings, manifest.view.records())
    for number, (listed, true) in enumerate(lines, start=1):
        if not (isinstance(listed, dict) and listed and true):
            yield f"Standings, line {number}: there must be one line for each entry."
        elif key := next((k for k in ("entry", *true) if listed.get(k) != true[k]), None):
            found, right = quote(listed.get(key)), quote(true[key])
            yield f"Standings, line {number}: {key} is {found}; the results give {right}."
