"""The channel to a daemon, and calls on it whose failures are all of one type."""

import os
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path
from typing import TypeVar

import grpc
from google.protobuf.message import Message

Response = TypeVar("Response", bound=Message)


class FacetryError(Exception):
    """The daemon refused a request, or could not be reached. `code` is the gRPC status."""

    def __init__(self, message: str, code: grpc.StatusCode) -> None:
        super().__init__(message)
        self.code = code


class Connection:
    def __init__(
        self,
        address: str | None,
        token: str | None,
        ca_cert: str | Path | None,
        timeout: float | None,
    ) -> None:
        self._address = address or os.environ.get("FACETRY_SERVER") or "127.0.0.1:7411"
        token = token or os.environ.get("FACETRY_TOKEN")
        ca_cert = ca_cert or os.environ.get("FACETRY_CA_CERT")
        self._metadata = (("authorization", f"Bearer {token}"),) if token else ()
        self._timeout = timeout
        scheme, _, target = self._address.rstrip("/").rpartition("://")
        # A list of members may be far longer than gRPC accepts by default.
        options = [("grpc.max_receive_message_length", -1)]
        if scheme == "https" or ca_cert:
            roots = Path(ca_cert).read_bytes() if ca_cert else None
            self._channel = grpc.secure_channel(
                target, grpc.ssl_channel_credentials(roots), options
            )
        else:
            self._channel = grpc.insecure_channel(target, options)

    def close(self) -> None:
        self._channel.close()

    def call(self, method: str, request: Message, response: type[Response]) -> Response:
        (answer,) = self.stream(method, [request], response)
        return answer

    def stream(
        self, method: str, requests: Iterable[Message], response: type[Response]
    ) -> Generator[Response, None, None]:
        """Makes a call of any shape: on the wire, one message is a stream of one."""
        failures: list[Exception] = []

        def encoded() -> Iterator[bytes]:
            # gRPC would log an error in the caller's iterable and hide it. Ending the stream is
            # safe, since the daemon commits nothing at the end of one.
            try:
                for request in requests:
                    yield request.SerializeToString()
            except Exception as error:
                failures.append(error)

        rpc: grpc.StreamStreamMultiCallable[bytes, bytes]
        rpc = self._channel.stream_stream(f"/facetry.v1.Facetry/{method}")
        answers = rpc(encoded(), timeout=self._timeout, metadata=self._metadata)
        try:
            for answer in answers:
                yield response.FromString(answer)
        except grpc.RpcError as error:
            unreachable = error.code() == grpc.StatusCode.UNAVAILABLE
            place = f"{self._address}: " if unreachable else ""
            raise FacetryError(f"{place}{error.details()}", error.code()) from None
        finally:
            answers.cancel()
        if failures:
            raise failures[0]
