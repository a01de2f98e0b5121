"""Which matches are played again when an upgrade replaces a house bot in mid-tournament.

Every entry must meet the same opponent, and only the house bot's newest code is shipped.
"""

from raurau_platform.brackets.formats import ROUND_ROBIN, SWISS, Fixture
from raurau_platform.brackets.schedule import Schedule


def may_play_again(schedule: Schedule, entry: int) -> bool:
    """Whether an entry of an unfinished tournament can have another match."""
    contest, pairings = schedule.contest, schedule.pairings_of(entry)
    if entry in contest.out:
        return False
    # A round robin can always take a latecomer.
    if contest.format.kind == ROUND_ROBIN or any(each.due for each in pairings):
        return True
    has_rounds_left = len(schedule.rounds) < contest.format.round_count(contest.entries)
    return has_rounds_left and (contest.format.kind == SWISS or pairings[-1].winner == entry)


def matches_resting_on(schedule: Schedule, entry: int) -> list[Fixture]:
    """An entry's own matches, played or due, and all that were paired from their results."""
    fixtures = [*schedule.played, *schedule.due]
    own = [each for each in fixtures if entry in (each.first, each.second)]
    if schedule.contest.format.kind == ROUND_ROBIN or not own:
        return own
    first_round = min(each.round for each in own)
    return [each for each in fixtures if each in own or each.round > first_round]
