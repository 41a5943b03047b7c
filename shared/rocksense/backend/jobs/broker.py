"""The suite's dispatcher: Celery on RabbitMQ, set up so that a crash loses no message."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from celery import Celery
from kombu.exceptions import KombuError

from rocksense.backend.settings import SuiteSettings
from rocksense.errors import UnavailableError

TASK = "rocksense.run_job"


def celery_app(settings: SuiteSettings) -> Celery:
    app = Celery("rocksense", broker=settings.broker_url.get_secret_value(), set_as_current=False)
    app.conf.update(
        # Without confirms, a broker that dies loses whatever was being published.
        broker_transport_options={"confirm_publish": True},
        broker_connection_timeout=3,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_channel_error_retry=True,
        task_acks_late=True,
        task_reject_on_worker_lost=True,
        task_ignore_result=True,
        worker_prefetch_multiplier=1,
        # After a reconnection the broker sends a running job's message again. Its lease turns the copy away.
        worker_cancel_long_running_tasks_on_connection_loss=False,
        # Remote control needs transient queues, which newer brokers deny.
        worker_enable_remote_control=False,
        worker_redirect_stdouts=False,
    )
    return app


class CeleryDispatcher:
    def __init__(self, settings: SuiteSettings) -> None:
        self._app = celery_app(settings)
        with self._app.connection_for_write() as connection:
            self._failures = (KombuError, OSError, *connection.connection_errors, *connection.channel_errors)

    @contextmanager
    def _calling(self) -> Iterator[None]:
        try:
            yield
        except self._failures as error:
            raise UnavailableError("The message broker does not answer.") from error

    def send(self, jobs: Sequence[tuple[str, str]]) -> None:
        # One retry renews a connection from before a restart. More would hold up the request.
        once = {"max_retries": 1, "interval_start": 0, "interval_step": 0}
        with self._calling():
            for job_id, queue in jobs:
                self._app.send_task(TASK, args=[job_id], queue=queue, retry_policy=once, confirm_timeout=5)
