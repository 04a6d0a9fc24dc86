"""One request to a server. Whatever is not commitdex's own, whole answer is an error."""

import json
import re
import threading
from base64 import b64encode
from collections.abc import Mapping
from concurrent.futures import Future
from http.client import HTTPException, responses
from typing import Any, NamedTuple
from urllib.parse import unquote_to_bytes, urlencode, urljoin, urlsplit
from urllib.request import HTTPErrorProcessor, Request, build_opener

from indexer import CommitdexError, QueryError, limits
from indexer.types import API_LEVEL, API_LEVEL_HEADER

from .shapes import check_of

_ADDRESS = re.compile(r"(?P<scheme>https?://)(?:(?P<login>.*)@)?(?P<place>[\w.\[\]:-]+(?:/[\w.~%/-]*)?)", re.ASCII)
_HOW_TO_LOG_IN = "Put them in the URL, as in https://NAME:PASSWORD@HOST/"


class ServerError(CommitdexError):
    """The server gave no answer to go by."""


class _Reply(NamedTuple):
    status: int
    level: str  # empty where something else than commitdex replied
    location: str
    body: bytes


class _AnyStatus(HTTPErrorProcessor):
    """Hands back every reply as it is. So no redirect is followed, and a password goes to no other address."""

    def http_response(self, request: Request, response: Any) -> Any:
        return response

    https_response = http_response


class Connection:
    def __init__(self, url: str, seconds: float) -> None:
        """People do not escape their passwords, so one ends at the last @."""
        address = _ADDRESS.fullmatch(url.strip())
        if not address:  # it is not repeated, since a password in it could not be told
            raise ServerError("A server is named by its URL, such as http://127.0.0.1:8000 or https://HOST/history.")
        self.url = address["scheme"] + address["place"].rstrip("/")
        self._seconds = seconds
        self._headers = {"Accept": "application/json", "User-Agent": "commitdex"}
        if address["login"]:
            name, _, password = _encoded(address["login"]).partition(b":")
            login = unquote_to_bytes(name) + b":" + unquote_to_bytes(password)
            self._headers["Authorization"] = f"Basic {b64encode(login).decode()}"

    def ask(self, route: str, shape: Any, parameters: Mapping[str, object], *, posted: bool = False) -> Any:
        """Gives a value of this shape. What is `posted` may be long, and stays out of the server's log."""
        form = urlencode({name: _texts(value) for name, value in parameters.items()}, doseq=True)
        address = f"{self.url}/api/v1/{route}"
        reply = self._reply(address, form.encode()) if posted else self._reply(f"{address}?{form}", None)
        self._check_sender(reply)
        try:
            answer = json.loads(reply.body)
        except (ValueError, RecursionError):
            raise self.error("sent an answer that is cut short, or is no JSON.") from None
        if reply.status != 200:
            raise self._refusal(reply.status, answer if isinstance(answer, dict) else {})
        if not check_of(shape)(answer):
            raise self.error("sent an answer that this commitdex cannot read. Give both the same release.")
        return answer

    def error(self, what: str) -> ServerError:
        return ServerError(f"The server at {self.url} {what}")

    def _reply(self, address: str, form: bytes | None) -> _Reply:
        """A socket's own timeout starts anew with each byte, so the exchange runs in a thread that can be left."""
        outcome = Future[_Reply]()

        def exchange() -> None:
            try:
                with build_opener(_AnyStatus).open(Request(address, form, self._headers)) as response:
                    level, location = (response.headers.get(name, "") for name in (API_LEVEL_HEADER, "Location"))
                    outcome.set_result(_Reply(response.status, level, location, response.read(limits.ANSWER_BYTES)))
            except Exception as error:
                outcome.set_exception(error)

        threading.Thread(target=exchange, daemon=True).start()
        try:
            return outcome.result(self._seconds)
        except TimeoutError:
            raise self.error(f"did not answer within {self._seconds:g} seconds.") from None
        except (OSError, ValueError) as error:
            cause = getattr(error, "reason", error)
            raise self.error(f"cannot be reached: {getattr(cause, 'strerror', None) or cause}.") from None
        except HTTPException:
            raise self.error("gave no whole answer in HTTP. Check the URL.") from None

    def _check_sender(self, reply: _Reply) -> None:
        if reply.status in (401, 403):
            if "Authorization" in self._headers:
                raise self.error("did not accept the name and password of the login.")
            raise self.error(f"wants a login with a name and a password. {_HOW_TO_LOG_IN}")
        if 300 <= reply.status < 400:
            target = _without_login(self.url, reply.location)
            raise self.error(f"redirects to {target}, which is not followed. If that is the server, give its URL.")
        if not reply.level and reply.status not in (200, 404):
            raise self.error(f"answered {reply.status} {responses.get(reply.status, 'Error')}.")
        if not re.fullmatch("[0-9]{1,9}", reply.level) or int(reply.level) < API_LEVEL:
            raise self.error("is not commitdex, or is an older release. Check the URL, or upgrade the server.")
        if reply.status == 404:
            raise self.error("has no such route. Check the URL's path, or upgrade the server.")

    def _refusal(self, status: int, answer: Mapping[str, object]) -> CommitdexError:
        message = str(answer.get("error", "It gave no reason."))
        if status != 400:
            return self.error(f"could not answer: {message}")
        refusal = QueryError(message)
        refusal.suggestion = str(answer["suggestion"]) if "suggestion" in answer else None
        return refusal


def _texts(value: object) -> list[str]:
    """Gives the values of one parameter. A stray byte is a space to the index, and no form can carry it."""
    values = value if isinstance(value, list) else [value]
    return [re.sub("[\ud800-\udfff]", " ", str(each)) for each in values if each is not None]


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _without_login(base: str, location: str) -> str:
    try:
        target = urlsplit(urljoin(base, location))
    except ValueError:
        return "another address"
    return f"{target.scheme}://{target.netloc.rpartition('@')[2]}{target.path.partition('/api/v1/')[0]}"[:200]
