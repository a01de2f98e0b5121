"""GET /metrics, for Prometheus."""

from dataclasses import dataclass

from flask import Response, request
from prometheus_client import CollectorRegistry, Metric
from prometheus_client.exposition import choose_encoder

from raurau_platform.services.administration import require_admin
from raurau_platform.services.metrics import arena_metrics
from raurau_platform.web.context import db, member
from raurau_platform.web.handling.request_times import request_times


@dataclass(eq=False)
class _Collected:
    metrics: list[Metric]

    def collect(self) -> list[Metric]:
        return self.metrics


def metrics() -> Response:
    require_admin(member())
    registry = CollectorRegistry()
    registry.register(_Collected([*arena_metrics(db()), *request_times().collect()]))
    encode, media_type = choose_encoder(request.headers.get("Accept", ""))
    return Response(encode(registry), content_type=media_type)
