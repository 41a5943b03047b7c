"""Prometheus metrics: this replica's requests, and the queues as the jobs table has them."""

from collections.abc import Iterator, Sequence

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy import func, select

from rocksense.backend.database import Database
from rocksense.backend.jobs.queue import UNFINISHED
from rocksense.backend.tables.base import now
from rocksense.backend.tables.core import JobRow
from rocksense.services.gateway.rules import Rule

router = APIRouter(tags=["Operations"])


class _Queues(Collector):
    def __init__(self, database: Database, queues: Sequence[str]) -> None:
        self._database, self._queues = database, queues

    def collect(self) -> Iterator[GaugeMetricFamily]:
        query = select(JobRow.queue, JobRow.status, func.count(), func.min(JobRow.queued_at))
        query = query.where(JobRow.status.in_(UNFINISHED)).group_by(JobRow.queue, JobRow.status)
        with self._database.read() as session:
            found = {(queue, status): (count, since) for queue, status, count, since in session.execute(query)}
        labels, moment = ["queue", "status"], now()
        depth = GaugeMetricFamily("rocksense_queue_depth", "Unfinished jobs.", labels=labels)
        age = GaugeMetricFamily("rocksense_oldest_job_age_seconds", "Since the oldest was queued.", labels=labels)
        for key in ((queue, status) for queue in self._queues for status in UNFINISHED):
            count, since = found.get(key, (0, moment))
            depth.add_metric(key, count)
            age.add_metric(key, (moment - since).total_seconds())
        yield from (depth, age)


class Metrics:
    def __init__(self, database: Database, queues: Sequence[str]) -> None:
        self.registry = CollectorRegistry()
        self.registry.register(_Queues(database, queues))
        labels = ["method", "route"]
        self._count = Counter("rocksense_requests", "Requests answered.", [*labels, "status"], registry=self.registry)
        self._time = Histogram("rocksense_request_seconds", "Time to answer.", labels, registry=self.registry)

    def observe(self, rule: Rule, status: int, seconds: float) -> None:
        self._count.labels(rule.method, rule.path, status).inc()
        self._time.labels(rule.method, rule.path).observe(seconds)


@router.get("/metrics", response_class=PlainTextResponse)
def get_metrics(request: Request) -> Response:
    """Requests, queue depth and job age, for Prometheus."""
    return Response(generate_latest(request.app.state.metrics.registry), media_type=CONTENT_TYPE_LATEST)
