"""From files to an account's library, and out of it again.

Each upload keeps the records that it held, and the photos and posts are the merge of all of them. Adding or deleting
an upload merges anew and writes the difference, so the order of uploads does not matter and none can harm another.
"""

from locator.services.importing.receiving import confirm, import_paths, load_sample, receive
from locator.services.importing.removing import remove_posts, remove_upload

__all__ = ["confirm", "import_paths", "load_sample", "receive", "remove_posts", "remove_upload"]
