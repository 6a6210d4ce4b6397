"""The protocol's messages on standard input and output, which the program under the debugger then does without."""

from __future__ import annotations

import codecs
import json
import os
import sys
import tempfile
import threading
import time
from http.client import parse_headers
from typing import Any

Json = dict[str, Any]
_LARGEST_MESSAGE = 1 << 24
_OUTPUT_SECONDS = 0.1


class _CapturedOutput:
    """What this process and its children write to one descriptor. A file, unlike a pipe, never holds up a writer."""

    def __init__(self, descriptor: int) -> None:
        self._file, self._done = tempfile.TemporaryFile("a+b", buffering=0), 0  # noqa: SIM115
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        os.dup2(self._file.fileno(), descriptor)

    def take(self) -> str:
        self._file.seek(self._done)
        data = self._file.read()
        self._done += len(data)
        return self._decoder.decode(data)


class Channel:
    """Any thread may send. The program's output becomes events, ahead of whatever is sent after it."""

    def __init__(self) -> None:
        self._input, self._output = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        self._diverted = {"stdout": _CapturedOutput(1), "stderr": _CapturedOutput(2)}
        for stream in (sys.stdout, sys.stderr):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)  # type: ignore[union-attr]
        self._lock, self._sent = threading.Lock(), 0
        threading.Thread(target=self._relay_output, daemon=True).start()

    def receive(self) -> Json | None:
        """None at the end of the input. A ValueError means that what came is not the protocol."""
        if not (headers := parse_headers(self._input)):
            return None
        if not 0 < (size := int(headers.get("Content-Length", 0))) <= _LARGEST_MESSAGE:
            raise ValueError(f"a message needs a Content-Length from 1 to {_LARGEST_MESSAGE:,}")
        message = json.loads(self._input.read(size))
        if not isinstance(message, dict) or not {"seq", "type"} <= message.keys():
            raise ValueError("a message needs `seq` and `type`")
        return message

    def event(self, name: str, **body: Any) -> None:
        self._send({"type": "event", "event": name, "body": body})

    def say(self, text: str) -> None:
        self.event("output", category="console", output=f"{text}\n")

    def respond(self, request: Json, body: Json | None = None, failure: str = "") -> None:
        head = {"type": "response", "request_seq": request["seq"], "command": request.get("command", "")}
        self._send(head | {"success": not failure, "body": body or {}} | ({"message": failure} if failure else {}))

    def _relay_output(self) -> None:
        while True:
            time.sleep(_OUTPUT_SECONDS)
            self._send()

    def _send(self, *messages: Json) -> None:
        with self._lock:
            written = [{"category": name, "output": text} for name, of in self._diverted.items() if (text := of.take())]
            for message in (*({"type": "event", "event": "output", "body": body} for body in written), *messages):
                self._sent += 1
                data = json.dumps({"seq": self._sent, **message}).encode()
                self._output.write(b"Content-Length: %d\r\n\r\n%b" % (len(data), data))
            self._output.flush()
