"""The interface over HTTP. The plugin takes any status but 200 for a failure."""

import hmac
import logging
import socket
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import msgspec
from flask import Flask, Response, request
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from waitress import wasyncore
from waitress.server import create_server
from werkzeug.exceptions import HTTPException

from wfxform.engines.kubernetes.calls import Calls
from wfxform.engines.kubernetes.messages import (
    Amount,
    Edge,
    Message,
    RefusedCall,
    Registration,
    TaskRequest,
    Vertex,
)
from wfxform.engines.kubernetes.service import Service

_RUN = "/v1/scheduler/<name>"
_TASK = "task/<int(max=2147483647):number>"
# The method, the path, the call and the shape of its body.
_ROUTES: tuple[tuple[str, str, Callable[..., object], object], ...] = (
    ("POST", _RUN, Calls.register, Registration),
    ("DELETE", _RUN, Calls.end, None),
    ("POST", f"{_RUN}/DAG/vertices", Calls.add_vertices, list[Vertex]),
    ("DELETE", f"{_RUN}/DAG/vertices", Calls.remove_vertices, list[Amount]),
    ("POST", f"{_RUN}/DAG/edges", Calls.add_edges, list[Edge]),
    ("DELETE", f"{_RUN}/DAG/edges", Calls.remove_edges, list[Amount]),
    ("PUT", f"{_RUN}/startBatch", Calls.start_batch, None),
    ("PUT", f"{_RUN}/endBatch", Calls.end_batch, Amount),
    ("POST", f"{_RUN}/{_TASK}", Calls.add_task, TaskRequest),
    ("GET", f"{_RUN}/{_TASK}", Calls.task_state, None),
    ("DELETE", f"{_RUN}/{_TASK}", Calls.withdraw_task, None),
    ("POST", f"{_RUN}/metrics/{_TASK}", Calls.take_metrics, Message),
    ("POST", "/v1/file/<name>/publish", Calls.publish, None),
)

log = logging.getLogger(__name__)


@contextmanager
def answering(
    service: Service, listener: socket.socket, secret: str, most_bytes: int
) -> Iterator[None]:
    """Waitress refuses a larger body with 413 before it has read it."""
    app = application(service)
    if secret:
        app = _under_secret(app, secret)
        # Waitress names the path of a request that fails or is broken off.
        logging.getLogger("waitress").addFilter(partial(_hide, secret))
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    channels: dict[int, Any] = {}
    server: Any = create_server(
        app,
        channels,
        sockets=[listener],
        threads=8,
        max_request_body_size=most_bytes,
        connection_limit=500,
        ident="wfxform",
    )
    is_over, has_ended = threading.Event(), threading.Event()

    def answer() -> None:
        # Waitress's own loop cannot be stopped from another thread.
        while not is_over.is_set():
            wasyncore.loop(1, use_poll=True, map=channels, count=1)
        has_ended.set()

    service.spawn(answer)
    try:
        yield
    finally:
        is_over.set()
        server.pull_trigger()
        has_ended.wait(5)
        server.task_dispatcher.shutdown()
        wasyncore.close_all(channels, ignore_all=True)


def application(service: Service) -> WSGIApplication:
    app, calls = Flask(__name__, static_folder=None), Calls(service)

    def answer(call: Callable[..., object], shape: Any, **arguments: object) -> Response:
        if shape:
            try:
                arguments["body"] = msgspec.json.decode(request.get_data(), type=shape)
            except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
                raise RefusedCall(400, f"The body is not what this call takes: {error}") from None
        with service.lock:
            reply = call(calls, **arguments)
        service.has_news.set()
        return _json(reply or {})

    for method, path, call, shape in _ROUTES:
        app.add_url_rule(path, method + path, partial(answer, call, shape), methods=[method])

    @app.get("/health")
    def health() -> Response:
        if problems := list(service.problems.values()):
            return _json({"error": f"The cluster cannot be watched: {problems[0]}"}, 503)
        return _json({"status": "ok"})

    @app.get("/metrics")
    def metrics() -> Response:
        return Response(generate_latest(service.metrics.registry), content_type=CONTENT_TYPE_LATEST)

    @app.before_request
    def refuse_web_pages() -> None:
        # A page in the operator's browser can reach loopback too.
        if "Origin" in request.headers:
            raise RefusedCall(403, "This interface takes no calls from web pages.")

    @app.errorhandler(RefusedCall)
    def refused(error: RefusedCall) -> Response:
        # The plugin shows its user only the status.
        service.say(f"Answered {error.status}: {error}")
        return _json({"error": str(error)}, error.status)

    @app.errorhandler(HTTPException)
    def not_understood(error: HTTPException) -> Response:
        return _json({"error": error.description}, error.code or 400)

    @app.after_request
    def count(response: Response) -> Response:
        service.metrics.requests.labels(response.status_code).inc()
        return response

    return app


def _json(fields: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(fields) + b"\n", status, content_type="application/json")


def _under_secret(app: WSGIApplication, secret: str) -> WSGIApplication:
    def guarded(environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        given, _, rest = environ["PATH_INFO"].removeprefix("/").partition("/")
        if not hmac.compare_digest(given.encode(), secret.encode()) or secret in rest:
            refusal = {"error": "The path must begin with the server's secret, once."}
            return _json(refusal, 404)(environ, start)
        return app({**environ, "PATH_INFO": f"/{rest}"}, start)

    return guarded


def _hide(secret: str, record: logging.LogRecord) -> bool:
    record.msg, record.args = record.getMessage().replace(secret, "SECRET"), ()
    return True
