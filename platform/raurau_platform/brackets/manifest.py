"""Reads an archive's manifest, which anyone may have written. Nothing in it is unpacked to disk."""

import json
import zipfile
import zlib
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from raurau import Rules
from raurau.errors import quote
from raurau.validation import json_list, json_object, json_text, whole_number
from raurau_platform.brackets.archive import FORMAT, MANIFEST, ArchivedMatch
from raurau_platform.brackets.formats import MAX_ENTRIES, Fixture, Format
from raurau_platform.brackets.results import DEAL_SCORES, VERSION, DealCounts
from raurau_platform.brackets.schedule import Contest
from raurau_platform.brackets.view import Name, TournamentView
from raurau_platform.core.errors import Refused

_MANIFEST_BYTES = 16 * 2**20
_ENTRY_KEYS = {"bot", "owner", "version", "out_in_round", "late"}
_ENTRY_KEYS |= {"seed", "seed_hash", "last_opponent"}
_MATCH_KEYS = {*Fixture._fields, *ArchivedMatch._fields, "won", "deals", "forfeits"}
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, OverflowError)


@dataclass(frozen=True)
class Manifest:
    name: str
    seed: str
    seed_hash: str
    rules: Rules
    view: TournamentView
    matches: dict[Fixture, ArchivedMatch]
    standings: list[Any]
    late_seeds: dict[int, str]
    late_hashes: dict[int, str]


def open_archive(path: Path) -> zipfile.ZipFile:
    with path.open("rb"):  # so that a missing file is reported as that
        pass
    try:
        archive = zipfile.ZipFile(path)
    except (*_ZIP_ERRORS, ValueError):
        raise Refused(f"{path} is not a zip file, or it is cut off.") from None
    if len(set(archive.namelist())) < len(archive.namelist()):
        archive.close()
        raise Refused(f"{path} holds two files of one name, so others might read the other one.")
    return archive


def read_member(archive: zipfile.ZipFile, name: str, limit: int) -> bytes:
    """One file of the archive. Raises `ValueError` if it is missing, damaged or over `limit`."""
    try:
        member = archive.getinfo(name)
    except KeyError:
        raise ValueError("the archive has no such file") from None
    # Python cannot limit how much the other methods unpack at once.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("it is compressed by a method that an arena does not use")
    if member.file_size > limit:
        raise ValueError(f"it has more than the {limit:,} bytes that it could need")
    try:
        with archive.open(member) as file:
            return file.read(limit)
    except _ZIP_ERRORS as error:
        raise ValueError(f"it is damaged or encrypted ({error})") from None


def read_manifest(archive: zipfile.ZipFile) -> Manifest:
    try:
        data = json.loads(read_member(archive, MANIFEST, _MANIFEST_BYTES))
        if not isinstance(data, dict) or data.get("format") != FORMAT:
            raise ValueError(f'it lacks "format": "{FORMAT}"')
        if data.get("version") not in range(1, VERSION + 1):
            raise ValueError(f"it has version {quote(data.get('version'))}: get a newer raurau")
        return _read(data)
    except (ValueError, RecursionError) as error:
        raise Refused(f"This is not a tournament's archive. {MANIFEST}: {error}.") from None


def _read(data: dict[str, Any]) -> Manifest:
    keys = {field.name for field in fields(Format)}
    format = Format(**json_object("schedule", data.get("schedule"), keys))
    rules = Rules.from_dict(data.get("rules"))
    whole_number("players", rules.players, 2, 2)
    entries = json_list("entries", data.get("entries"))
    whole_number("the number of entries", len(entries), 2, MAX_ENTRIES)
    names, out = {}, {}
    for number, value in enumerate(entries, start=1):
        entry = json_object("an entry", value, _ENTRY_KEYS)
        bot, owner = (json_text(f"an entry's {key}", entry.get(key)) for key in ("bot", "owner"))
        names[number] = Name(bot, owner, entry.get("version"))
        if entry.get("out_in_round") is not None:
            out[number] = whole_number("out_in_round", entry["out_in_round"], 1, MAX_ENTRIES)
    matches, results = {}, {}
    by_deal: dict[Fixture, DealCounts] | None = None if data["version"] == 1 else {}
    for value in json_list("matches", data.get("matches")):
        fixture, played, won = _read_match(value, format, len(entries))
        if fixture in matches:
            raise ValueError(f"it lists a match twice: {fixture}")
        matches[fixture], results[fixture] = played, won
        if by_deal is not None:
            by_deal[fixture] = DealCounts(
                _read_deals(value.get("deals"), format, fixture),
                _read_forfeits(value.get("forfeits"), format) if data["version"] >= 3 else (0, 0),
            )
    name, seed, hash = (json_text(key, data.get(key)) for key in ("name", "seed", "seed_hash"))
    late = sum(entry.get("late") is True for entry in entries[2:])
    contest = Contest(format, len(entries), results, out, by_deal, late, data["version"])
    contest = replace(contest, last_opponents=_read_last_opponents(entries, late))
    view = TournamentView(contest, names)
    standings = json_list("standings", data.get("standings"))
    return Manifest(name, seed, hash, rules, view, matches, standings, *_read_seeds(entries, late))


def _read_last_opponents(entries: list[Any], late: int) -> dict[int, int]:
    """Only matches with latecomers can be missed."""
    on_time = len(entries) - late
    return {
        number: whole_number("last_opponent", entry["last_opponent"], on_time, len(entries))
        for number, entry in enumerate(entries, start=1)
        if "last_opponent" in entry
    }


def _read_seeds(entries: list[Any], late: int) -> tuple[dict[int, str], dict[int, str]]:
    """The latecomers' own seeds, and their hashes."""
    seeds, hashes = {}, {}
    for number, entry in enumerate(entries, start=1):
        if "seed" in entry:
            if number <= len(entries) - late:
                raise ValueError(f"entry {number} has a seed of its own, but was not late")
            seeds[number] = json_text("an entry's seed", entry["seed"])
            hashes[number] = json_text("an entry's seed_hash", entry.get("seed_hash"))
    return seeds, hashes


def _read_match(
    value: object, format: Format, entries: int
) -> tuple[Fixture, ArchivedMatch, float]:
    match = json_object("a match", value, _MATCH_KEYS)

    def number(key: str, low: int, high: int) -> int:
        return whole_number(f"a match's {key}", match.get(key), low, high)

    first, second = number("first", 1, entries), number("second", 1, entries)
    fixture = Fixture(number("round", 1, entries), first, second, number("extra", 0, 99))
    players, won = match.get("players"), match.get("won")
    if players not in ([first, second], [second, first]):
        raise ValueError(f"{fixture} has the players {quote(players)}")
    if not isinstance(won, int | float) or not 0 <= won <= format.games:
        raise ValueError(f"{fixture} has {quote(won)} games won, out of {format.games}")
    order = (first, second) if players == [first, second] else (second, first)
    return fixture, ArchivedMatch(number("attempt", 1, 10**6), order), won


def _read_deals(value: object, format: Format, fixture: Fixture) -> tuple[int, ...]:
    listed = json_list("a match's deals", value)
    counts = tuple(whole_number("a count of deals", count, 0, format.deals) for count in listed)
    if len(counts) != len(DEAL_SCORES) or sum(counts) != format.deals:
        raise ValueError(f"{fixture} has the deals {quote(listed)}, out of {format.deals}")
    return counts


def _read_forfeits(value: object, format: Format) -> tuple[int, int]:
    listed = json_list("a match's forfeits", value)
    if len(listed) != 2:
        raise ValueError(f"a match has the forfeits {quote(listed)}, not a count for each entry")
    first, second = (whole_number("a count of forfeits", n, 0, format.games) for n in listed)
    return first, second
