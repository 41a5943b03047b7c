"""A client's side of a stream. Each block is sent until it is acknowledged."""

from dataclasses import asdict
from typing import Any, Literal, cast

from rocksense.backend.client import Client
from rocksense.formats.recordings.stream_file import Layout
from rocksense.workflows.live.monitor import Block
from rocksense.workflows.live.results import About, Answer


class Sender:
    """``settings`` are those of the task's stream. Without a ``model_id``, the server's default model scores it."""

    def __init__(
        self,
        client: Client,
        task: Literal["failure", "crack"],
        model_id: str | None = None,
        settings: dict[str, Any] | None = None,
    ) -> None:
        self._client, self._streams = client, f"/v1/{task}/streams"
        self._opening = {"model_id": model_id, "settings": settings or {}}
        self.stream_id: str | None = None
        self.unacknowledged = 0

    def open(self, layout: Layout, name: str) -> About:
        stream = self._client.post(self._streams, {**self._opening, **asdict(layout), "name": name[:255]})
        self.stream_id = stream["id"]
        return cast(About, {field: stream[field] for field in About.__annotations__})

    def feed(self, block: Block) -> Answer:
        path = f"{self._streams}/{self.stream_id}/blocks/{block.number}"
        params = None if block.start_s is None else {"start_s": block.start_s}
        # httpx keeps a request until the garbage collector runs, so its body is a list that is emptied afterwards.
        body, headers = [block.content], {"Content-Length": str(len(block.content))}
        reply = self._client.request("PUT", path, params=params, headers=headers, content=body).json()
        body.clear()
        self.unacknowledged = (self.unacknowledged + len(reply["alarms"])) * (reply["state"] == "alarm")
        for alarm in reply["alarms"]:
            del alarm["id"]
        return cast(Answer, reply)

    def finish(self) -> Answer:
        return cast(Answer, self._client.post(f"{self._streams}/{self.stream_id}/close")["last"])

    def acknowledge(self) -> None:
        if self.unacknowledged:
            for alarm in list(self._client.items("/v1/failure/alarms", stream_id=self.stream_id, acknowledged=False)):
                self._client.post(f"/v1/failure/alarms/{alarm['id']}/acknowledge")
        self.unacknowledged = 0
