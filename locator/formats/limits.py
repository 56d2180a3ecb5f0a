"""How big an input may be. Each limit lies above anything that a real export holds."""

UPLOAD_BYTES = 20 * 10**9  # as it is sent, after the upload page has left out what is not needed
MEMBERS = 1_000_000
NESTING = 3  # archives inside archives
UNPACKED_BYTES = 500 * 10**9  # of the members that are read, in one archive
# Text packs up to about 50 to 1. Far past that, a file was made to exhaust its reader.
PACKING_RATIO = 300
ALWAYS_UNPACKED_BYTES = 50 * 10**6
FILE_BYTES = 2 * 10**9  # one table or image
JSON_BYTES = 500 * 10**6  # one JSON or XML document, or one line
TEXT_LENGTH = 100_000
IMAGE_PIXELS = 250 * 10**6


def unpacked_bytes(packed: int) -> int:
    return min(UNPACKED_BYTES, max(ALWAYS_UNPACKED_BYTES, packed * PACKING_RATIO))
