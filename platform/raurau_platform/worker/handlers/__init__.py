"""One handler for each kind of job. To add a kind, write its handler and list it here."""

from raurau_platform.queue.models import JobKind
from raurau_platform.worker.handlers.base import Handler
from raurau_platform.worker.handlers.check import CheckHandler
from raurau_platform.worker.handlers.match import MatchHandler
from raurau_platform.worker.handlers.run import RunHandler
from raurau_platform.worker.handlers.similarity import SimilarityHandler

HANDLERS: dict[JobKind, Handler] = {
    "check": CheckHandler(),
    "match": MatchHandler(),
    "run": RunHandler(),
    "similarity": SimilarityHandler(),
}
