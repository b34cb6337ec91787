"""Serves the marking page to this machine alone, and only to whoever has the token."""

import secrets
from collections.abc import Callable
from typing import Any

import msgspec
from sqlalchemy.exc import DatabaseError
from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.web import Application, RequestHandler

from ..errors import CannotStart
from ..limits import MARKS_FILE_MB, MB
from .changes import Changes
from .desk import Desk
from .page import marking_page

_LOOPBACK = "127.0.0.1"
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def listen(desk: Desk, port: int) -> str:
    """Returns the page's address. Requests are handled one at a time, in the running loop."""
    token = secrets.token_urlsafe(24)
    try:
        sockets = bind_sockets(port, _LOOPBACK)
    except OSError as error:
        raise CannotStart(f"Port {port} cannot be used ({error.strerror}). Name another.") from None
    routes = [("/(.*)", _Handler, {"desk": desk, "token": token})]
    application = Application(routes, log_function=lambda _: None)
    HTTPServer(application, max_body_size=MARKS_FILE_MB * MB).add_sockets(sockets)
    return f"http://{_LOOPBACK}:{sockets[0].getsockname()[1]}/?token={token}"


class _Handler(RequestHandler):
    def initialize(self, desk: Desk, token: str) -> None:
        self._desk, self._token = desk, token

    def set_default_headers(self) -> None:
        for name, value in _HEADERS.items():
            self.set_header(name, value)

    def prepare(self) -> None:
        request = self.request
        # Another site can point a name of its own at this address.
        is_own_host = request.host_name in (_LOOPBACK, "localhost")
        is_own_page = request.headers.get("Origin") in (None, f"http://{request.host}")
        # No other site can add a header, so the address's token opens the empty page and no more.
        token = request.headers.get("X-Token", "")
        if request.path == "/" and request.method == "GET":
            token = self.get_query_argument("token", "")
        has_token = secrets.compare_digest(token.encode(), self._token.encode())
        if not (is_own_host and is_own_page and has_token):
            self._refuse(403, "Open the address that `autograder mark` printed.")

    def get(self, path: str) -> None:
        desk, argument = self._desk, self.get_query_argument
        routes: dict[str, Callable[[], Any]] = {
            "everything": desk.everything,
            "names": desk.names,
            "news": lambda: desk.news(int(argument("length"))),
            "panes": lambda: desk.panes(argument("answer", strip=False)),
            "notebook": lambda: desk.notebook(argument("answer", strip=False)),
            "file": lambda: desk.file(argument("answer"), int(argument("index"))),
        }
        if path:
            self._reply(lambda: routes[path]())
        else:
            self.finish(marking_page(desk.answers.assignment.name))

    def post(self, _: str) -> None:
        self._reply(lambda: self._desk.save(msgspec.json.decode(self.request.body, type=Changes)))

    def _reply(self, make: Callable[[], Any]) -> None:
        try:
            result = make()
        except DatabaseError as error:
            self._refuse(503, f"The gradebook cannot be used ({error.orig}).")
        except (CannotStart, OSError) as error:
            self._refuse(503, str(error))
        except (ValueError, msgspec.DecodeError) as error:
            self._refuse(400, f"The request cannot be read ({error}).")
        except LookupError:
            self._refuse(404, "That is no longer there. Reload the page.")
        else:
            is_file = isinstance(result, bytes)
            kind = "application/octet-stream" if is_file else "application/json"
            self.set_header("Content-Type", kind)
            self.finish(result if is_file else msgspec.json.encode(result, enc_hook=str))

    def _refuse(self, status: int, reason: str) -> None:
        self.set_status(status)
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        self.finish(reason)
