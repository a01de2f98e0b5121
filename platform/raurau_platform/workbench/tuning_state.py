"""How far a tuning has come. It is kept in a file, so that the same command goes on from there."""

import json
from dataclasses import asdict, dataclass, field
from hashlib import sha256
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
    def of(bundle: Bundle, options: object, seed: str) -> "TuningState":
        """`seed` is for a new start. The file's dot keeps it out of a bot in the same folder."""
        # By values alone, so that neither a class's name nor a zip's compression matters.
        files = {name: sha256(data).hexdigest() for name, data in bundle.files.items()}
        described = json.dumps([files, bundle.entry, options], default=asdict, sort_keys=True)
        digest = sha256(described.encode()).hexdigest()
        file = Path(f".raurau-tune-{digest[:12]}.json")
        try:
            state = TuningState(file, **json.loads(file.read_bytes()))
            state.confirmed = list(map(tuple, state.confirmed))
        except FileNotFoundError:
            return TuningState(file, seed)
        except (ValueError, TypeError):
            raise Refused(f"{file} is damaged. Delete it to start again.") from None
        return state

    def save(self) -> None:
        data = asdict(self)
        del data["file"]
        write_whole(self.file, json.dumps(data).encode())
