"""Who may use the service, and how much they may ask of it."""

from dataclasses import dataclass, field

from biisca.errors import BiiscaError

KEY_VARIABLE = "BIISCA_API_KEY"
MEGABYTE = 1_000_000
DISK_FULL = "The service has no room on its disk for the file. Try again later."


@dataclass(frozen=True)
class Limits:
    """The bounds on one request, and on all of them together."""

    max_batch: int = 256  # pairs in one request
    max_queue: int = 1024  # pairs accepted and not yet scored
    max_body_bytes: int = 2 * MEGABYTE
    max_held_bytes: int = 64 * MEGABYTE  # of all JSON bodies that are arriving or waiting
    body_seconds: float = 30  # for a JSON body to arrive
    max_upload_bytes: int = 20 * MEGABYTE
    upload_seconds: float = 300  # for a file to arrive, and again for it to be scored

    def __post_init__(self) -> None:
        if not 1 <= self.max_batch <= self.max_queue:
            raise BiiscaError(
                f"A batch of {self.max_batch} pairs does not fit a queue of {self.max_queue}. "
                "Make --max-batch at least 1 and at most --max-queue."
            )


@dataclass(frozen=True)
class Access:
    """Without a key, only requests addressed to an IP address, localhost or one of `hosts` are answered."""

    api_key: str | None = field(default=None, repr=False)
    hosts: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        key = self.api_key
        # An empty key is most often a secret that failed to arrive: it must not leave the service open.
        if key is not None and not (key and key.isascii() and key.isprintable() and " " not in key):
            raise BiiscaError(f"{KEY_VARIABLE} must be one word of printable ASCII. Set it to a key, or unset it.")
