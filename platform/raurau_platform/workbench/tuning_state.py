"""A tuning run's progress, saved to a file so that the same command can resume it."""

import json
from dataclasses import asdict, dataclass, field
from hashlib import sha256
from itertools import chain
from pathlib import Path

from raurau.files import write_whole
from raurau_platform.core.errors import Refused
from raurau_platform.stats.scores import Points
from raurau_platform.stats.spsa import Point
from raurau_sandbox import Bundle


@dataclass
class TuningState:
    file: Path
    seed: str
    path: list[Point] = field(default_factory=list)
    """The point after each round."""
    confirmed: list[Points] = field(default_factory=list)
    forfeits: int = 0

    @staticmethod
    def of(bundle: Bundle, options: object, seed: str, dimensions: int) -> "TuningState":
        """Load the state of this very run, or start a new one with `seed`.

        The file is hidden, so that it does not become part of a bot in the same folder.
        """
        # Hash plain values only, so that renaming our classes or repacking a zip changes nothing.
        files = {name: sha256(data).hexdigest() for name, data in bundle.files.items()}
        described = json.dumps([files, bundle.entry, options], default=asdict, sort_keys=True)
        digest = sha256(described.encode()).hexdigest()
        file = Path(f".raurau-tune-{digest[:12]}.json")
        try:
            state = TuningState(file, **json.loads(file.read_bytes()))
            state.confirmed = list(map(tuple, state.confirmed))
            state._check(dimensions)
        except FileNotFoundError:
            return TuningState(file, seed)
        except (ValueError, TypeError):
            raise Refused(f"{file} is damaged. Delete it to start again.") from None
        return state

    def _check(self, dimensions: int) -> None:
        """Raise `ValueError` or `TypeError` unless a run could have saved this."""
        shaped = {*map(len, self.path)} <= {dimensions} and {*map(len, self.confirmed)} <= {2}
        in_range = all(
            0 <= number <= 1 for row in chain(self.path, self.confirmed) for number in row
        )
        if not (shaped and in_range and isinstance(self.seed, str) and self.forfeits >= 0):
            raise ValueError

    def save(self) -> None:
        data = asdict(self)
        del data["file"]
        write_whole(self.file, json.dumps(data).encode())
