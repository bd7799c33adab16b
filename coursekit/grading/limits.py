"""The limits on submissions and on the code in them. docs/grading.md lists the same."""

from dataclasses import dataclass

MB = 2**20
GB = 2**30

NOTEBOOK_BYTES = 100 * MB
CODE_BYTES = 500_000
CODE_STATEMENTS = 5_000

DOWNLOAD_FILES = 200_000
DOWNLOAD_NOTEBOOKS = 20_000
DOWNLOAD_BYTES = 50 * GB

# A zip inside the download, with all that is inside it. Beyond these, only that zip is refused.
INNER_FILES = 100_000
INNER_NOTEBOOKS = 5_000
INNER_BYTES = 2 * GB
ZIP_DEPTH = 3

SETUP_SECONDS = 60.0
SCRATCH_BYTES = 256 * MB
PROCESSES = 256
TEXT_CHARACTERS = 20_000  # of a message, or of an answer's source, kept in the results


@dataclass(frozen=True)
class Limits:
    """For each exercise. `seconds` replaces both its own time limit and `SETUP_SECONDS`."""

    seconds: float | None = None
    memory_bytes: int = 2 * GB
    reply_bytes: int = 64 * MB
