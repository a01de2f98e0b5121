"""A run that measures its draft's habits: `raurau review BOT`, one part at a time.

`Run.coaching` holds the evidence so far, the question for fresh deals once that is known, and the
review to show.
"""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import Any

from raurau_platform.review.findings import Place
from raurau_platform.runs.models import Run
from raurau_platform.runs.playing import DRAFT, Part
from raurau_sandbox import Sandbox

_MEASURING_SECONDS, _ALL_SECONDS = 40, 60


def study_part(
    sandbox: Sandbox, run: Run, part: Part, on_game: Callable[[], object]
) -> dict[str, Any] | None:
    """Play a part's games again with each habit mended. Return the run's next `coaching`."""
    if run.coaching is None or part.spec is None or part.fault:
        return run.coaching
    # These load wasmtime, which a worker may lack.
    from raurau_platform.review.coach import Evidence, Questions, study
    from raurau_platform.review.measuring import play_mended

    evidence, confirming = Evidence.from_dict(run.coaching.get("evidence")), _confirming(run)
    questions = Questions((confirming,), confirms=True) if confirming else evidence.open_questions()
    played = [(Place(run.id, game.number), game.record, DRAFT) for game in part.games]
    evidence.add(study(played, questions, partial(play_mended, sandbox, part.spec, on_game)))
    first = evidence.to_confirm()
    return run.coaching | {
        "evidence": asdict(evidence),
        "first": first and first.kinds[0],
        "review": asdict(evidence.review(run.rules)),
    }


def plan_next_part(run: Run) -> None:
    """Move on to confirming the first finding, or end the run by lowering its `deals`."""
    if run.coaching is None:
        return
    if _confirming(run):
        run.deals = run.deals if run.seconds < _ALL_SECONDS else run.deals_played
    elif run.seconds >= _MEASURING_SECONDS or run.deals_played >= run.deals:
        first = run.coaching.get("first")
        run.coaching = run.coaching | {"confirming": first}
        run.deals = run.deals_played * (2 if first else 1)


def measured_review(run: Run) -> dict[str, Any] | None:
    return (run.coaching or {}).get("review")


def _confirming(run: Run) -> str | None:
    return (run.coaching or {}).get("confirming")
