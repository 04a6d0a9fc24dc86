"""Every request to the cluster: retried where that can help, and never answered in part."""

import base64
import json
import logging
import os
import random
import re
import ssl
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import opensearchpy

from ... import deadline
from ...errors import IndexUnavailableError, QueryError
from ...model.record import Json
from .settings import CA_FILE, PASSWORD, USER, Settings

_Result = TypeVar("_Result")
_READER_PATIENCE_SECONDS = 2
_LONGEST_PAUSE_SECONDS = 4
_CONNECTIONS = 16
_LARGEST_PAGE = 5000
_CLAUSE_ERRORS = ("too_many_clauses", "too_many_nested_clauses", "maxClauseCount")

# It warns of every failed try and every expected 404. What matters becomes an error of ours.
_LOG = logging.getLogger("opensearch")
_LOG.setLevel(_LOG.level or logging.ERROR)


class RefusedError(IndexUnavailableError):
    """The cluster understood, and said no. `kind` is its name for the error."""

    def __init__(self, state: str, message: str, kind: str) -> None:
        super().__init__(state, message)
        self.kind = kind


class _PassingError(Exception):
    """A failure that a later try may not meet."""


def encode(body: Json) -> bytes:
    """As ASCII, so that a lone surrogate cannot break a request."""
    return json.dumps(body, separators=(",", ":")).encode()


class Client:
    def __init__(self, settings: Settings, *, writing: bool) -> None:
        """A writer outwaits the loss of a node. A reader has someone waiting, so it gives up soon."""
        self.settings = settings
        self.label = settings.label
        self._patience = settings.timeout if writing else min(settings.timeout, _READER_PATIENCE_SECONDS)
        self._refused_state = "unwritable" if writing else "unreachable"
        secret = settings.credentials and base64.b64encode(os.fsencode(settings.credentials)).decode()
        self._transport = opensearchpy.Transport(
            [{"host": host, "port": port} for host, port in settings.nodes],
            url_prefix=settings.path_prefix,
            use_ssl=settings.secure,
            ssl_context=self._verifying() if settings.secure else None,
            headers={"authorization": f"Basic {secret}"} if secret else None,
            timeout=settings.timeout,
            pool_maxsize=_CONNECTIONS,
            max_retries=len(settings.nodes) - 1,
        )

    def hurry(self) -> None:
        self._patience = min(self._patience, _READER_PATIENCE_SECONDS)

    def request(self, method: str, path: str, body: Json | None = None, **params: str | int) -> Json:
        data = None if body is None else encode(body)
        return self._retrying(lambda: _whole(self._send(method, path, data, params)))

    def search(self, index: str, body: Json) -> Json:
        return self.request("POST", f"/{index}/_search", body, allow_partial_search_results="false")

    def pages(self, index: str, body: Json, size: int) -> Iterator[tuple[int, list[Json]]]:
        """The total, with each page of hits. The sort must tell all hits apart.

        A page starts after the last sort key, so no context stays open, and any copy of a shard can serve it.
        """
        seen = 0
        body = body | {"track_total_hits": True}
        while True:
            found = self.search(index, body | {"size": size})["hits"]
            total = found["total"]["value"]
            hits = found["hits"]
            yield total, hits
            if len(hits) < size or (not seen and total == size):
                return
            seen += len(hits)
            body["search_after"] = hits[-1]["sort"]
            size = min(size * 8, _LARGEST_PAGE)

    def hits(self, index: str, body: Json, size: int = 1000) -> Iterator[Json]:
        return (hit for _, hits in self.pages(index, body, size) for hit in hits)

    def counts(self, index: str, queries: Sequence[Json]) -> list[int]:
        searches = (encode({"query": query, "size": 0, "track_total_hits": True}) for query in queries)
        data = b"".join(b"{}\n%b\n" % search for search in searches)

        def attempt() -> list[int]:
            replies = self._send("POST", f"/{index}/_msearch", data, {})["responses"]
            for reply in replies:
                if "error" in reply:
                    raise self._failure(reply["status"], reply)
            return [_whole(reply)["hits"]["total"]["value"] for reply in replies]

        return self._retrying(attempt) if queries else []

    def bulk(self, index: str, actions: Sequence[bytes], **params: str) -> None:
        """Each action names its document, so sending one twice does no harm."""
        pending = list(actions)
        params["filter_path"] = "items.*.status,items.*.error"

        def attempt() -> None:
            items = self._send("POST", f"/{index}/_bulk", b"".join(pending), params)["items"]
            results = [result for item in items for result in item.values()]
            failed = [(action, result) for action, result in zip(pending, results, strict=True) if "error" in result]
            pending[:] = (action for action, _ in failed)
            failures = [self._failure(result["status"], result) for _, result in failed]
            if failures:
                raise min(failures, key=lambda failure: isinstance(failure, _PassingError))

        if pending:
            self._retrying(attempt)

    def _retrying(self, attempt: Callable[[], _Result]) -> _Result:
        patience = time.monotonic() + self._patience
        pause = 0.05
        while True:
            try:
                return attempt()
            except _PassingError as error:
                if time.monotonic() + pause > patience:
                    raise self._unreachable(f"{error}. Check that it is up and healthy, and try again") from None
            time.sleep(pause * random.uniform(0.5, 1))  # so that writers that failed together do not return together
            pause = min(pause * 2, _LONGEST_PAUSE_SECONDS)

    def _send(self, method: str, path: str, data: bytes | None, params: Mapping[str, str | int]) -> Json:
        waiting = {"request_timeout": min(deadline.check() or self.settings.timeout, self.settings.timeout)}
        try:
            reply = self._transport.perform_request(method, path, params={**params, **waiting}, body=data)
        except opensearchpy.ConnectionTimeout:
            deadline.check()
            raise _PassingError(f"gave no answer in {self.settings.timeout} s") from None
        except opensearchpy.ConnectionError as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error.error):
                advice = f"Check the host name, and name its authority's file in ${CA_FILE}"
                why = re.sub(r"(?s).*verify failed: | \(_ssl.*", "", str(error.error)).rstrip(".")
                raise self._unreachable(f"has a certificate that cannot be verified ({why}). {advice}") from None
            secure = isinstance(error, opensearchpy.SSLError)
            raise _PassingError("does not complete a TLS handshake" if secure else "cannot be reached") from None
        except opensearchpy.TransportError as error:
            if isinstance(error.info, dict) and error.info.get("found") is False:
                return error.info
            raise self._failure(int(error.status_code), error.info) from None
        except opensearchpy.SerializationError:
            reply = None
        if not isinstance(reply, dict):
            raise self._unreachable("does not answer as OpenSearch does. Check the URL")
        return reply

    def _failure(self, status: int, reply: Any) -> Exception:
        error = reply.get("error") if isinstance(reply, dict) else None
        error = error if isinstance(error, dict) else {}
        kind = error.get("type", "")
        # The reason for these two can name the user, so it is left out.
        if status == 401:
            return self._unreachable(f"wants other credentials. Set ${USER} and ${PASSWORD}")
        if status == 403 and kind != "cluster_block_exception":
            return self._unreachable(
                f"denies this user access. Grant it on {self.settings.name}*, and cluster_composite_ops"
            )
        if any(sign in json.dumps(error) for sign in _CLAUSE_ERRORS):
            return QueryError(
                "The query has more parts than the cluster allows. Shorten it, "
                "or raise the cluster's indices.query.bool.max_clause_count."
            )
        if "delimited_term_freq" in json.dumps(error):
            return self._unreachable("is too old. commitdex needs OpenSearch 2.10 or later")
        said = f"HTTP {status}" + (f", {kind}: {str(error.get('reason'))[:300]}" if kind else "")
        if status in (408, 429) or status >= 500:
            return _PassingError(f"cannot serve the request ({said})")
        return RefusedError(self._refused_state, f"The cluster at {self.label} refused a request ({said}).", kind)

    def _unreachable(self, what: str) -> IndexUnavailableError:
        return IndexUnavailableError("unreachable", f"The cluster at {self.label} {what}.")

    def _verifying(self) -> ssl.SSLContext:
        try:
            context = ssl.create_default_context(cafile=self.settings.ca_file)
        except OSError as error:
            message = f"${CA_FILE} names {self.settings.ca_file}, which is not a readable file of PEM certificates."
            raise IndexUnavailableError("unreachable", message) from error
        if self.settings.ca_file:
            # Strict, as Python is from 3.13, it refuses an authority made by OpenSearch's guide: it has no key usage.
            context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        return context


def _whole(reply: Json) -> Json:
    shards = reply.get("_shards", {})
    # A shard with no live copy is not always counted as failed. In a write, the counts are of copies.
    absent = shards["total"] - shards["successful"] if "hits" in reply else 0
    if failed := absent or (0 if "result" in reply else shards.get("failed")):
        raise _PassingError(f"answered without {failed} of {shards['total']} shards")
    if reply.get("timed_out"):
        raise _PassingError("ran out of time before its answer was whole")
    return reply


def indexing(document_id: str, document: Json) -> bytes:
    return b"%b\n%b\n" % (encode({"index": {"_id": document_id}}), encode(document))


def deleting(document_id: str) -> bytes:
    return encode({"delete": {"_id": document_id}}) + b"\n"
