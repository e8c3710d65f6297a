"""A local model server that follows a script, and keeps what it was sent."""

import json
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.agents.rig.steps import Say


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)


class Request:
    """`text` is all that the model was sent, and `new` what the request before did not hold."""

    def __init__(self, body, previous):
        self.body = body
        self.strings = Counter(_strings(body))
        self.text = "\n".join(self.strings.elements())
        self.new = "\n".join(self.strings - previous.strings if previous else self.strings)


class ScriptedModel(ThreadingHTTPServer):
    def __init__(self, program, log):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.program, self.log = program, log
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.script = [], []
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def answer(self, body):
        with self.log.open("a") as log:
            print(json.dumps(body), file=log)
        if not self.program.is_a_turn(body):
            return self.program.stream("Untitled")
        request = Request(body, self.requests[-1] if self.requests else None)
        self.requests.append(request)
        step = self.script.pop(0) if self.script else Say()
        step = step(request) if callable(step) else step
        return self.program.stream(step.text if isinstance(step, Say) else self.program.call(step))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not (body.get("stream") or "streamGenerateContent" in self.path):
            self.send_error(404)  # such as counting tokens, which every agent can do without
            return
        events = self.server.answer(body).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(events)))
        self.end_headers()
        self.wfile.write(events)

    def log_message(self, *arguments):
        pass
