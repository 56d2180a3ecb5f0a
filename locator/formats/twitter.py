"""Twitter archives of every generation, and tweets from its API as twarc saves them."""

import re
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from locator.formats import limits
from locator.formats.batch import Batch
from locator.formats.members import BadFile, Member
from locator.formats.values import (
    MALFORMED,
    NOWHERE,
    BadRecord,
    Position,
    box_centre,
    identifier,
    parse_json,
    position,
    text,
    utc,
)
from locator.records import Post

# Later monthly archives kept only the day of tweets before this.
TIMES_LOST_BEFORE = datetime(2010, 11, 6)
SCRIPT = re.compile(
    r"\s*(?:window\.YTD\.(\w+)\.part\d+|Grailbird\.data\.(tweets)_\w+|var (\w+)|window\.__(THAR)\w+)\s*="
)
_MONTHS = {name: f"{n:02}" for n, name in enumerate("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(), 1)}  # noqa: SIM905


class Archive:
    """Tweets wait here until all files are read, because long texts and later edits are in other files."""

    def __init__(self) -> None:
        self.tweets: list[Post] = []
        self.long_texts: dict[datetime | None, list[str]] = {}
        self.edited: set[str] = set()
        self.files: set[str] = set()
        self.promised: dict[str, str] = {}  # the files that a manifest lists, and that manifest

    def finish(self, batch: Batch) -> None:
        for tweet in self.tweets:
            if tweet.id not in self.edited:
                batch.add_post(self._in_full(tweet) if tweet.posted in self.long_texts else tweet, "twitter")
        for name in sorted(self.promised.keys() - self.files):
            batch.skip(self.promised[name], "", f"the archive should also hold {name}; its tweets are missing")

    def _in_full(self, tweet: Post) -> Post:
        # A thread's tweets share their second, so the beginning has to agree too. A reply's names precede it.
        start = re.sub(r"^(?:@\w+\s+)+", "", tweet.text).partition("…")[0][:40].strip()
        found = (whole for whole in self.long_texts[tweet.posted] if start and start in whole)
        return tweet._replace(text=next(found, tweet.text))


def read_script(member: Member, batch: Batch) -> bool:
    """False for the archive's other scripts, which are not even parsed."""
    found = SCRIPT.match(member.head_text)
    kind = found[found.lastindex or 0] if found else ""
    if kind not in ("tweet", "tweets", "note_tweet", "account", "profile", "user_details", "THAR"):
        return False
    items = parse_json(member.text(limits.JSON_BYTES).partition("=")[2].rstrip("; \r\n\t"))
    archive: Archive = batch.pending(Archive)
    archive.files.add(member.name)
    if kind in ("tweet", "tweets"):
        if not isinstance(items, list):
            raise BadFile("it holds no list of tweets")
        tweets = Tweets(member.label, batch)
        batch.each(member.label, "tweet", items, tweets.read)
        tweets.close()
    elif kind == "note_tweet":
        batch.each(member.label, "long tweet", items, lambda item: _read_long_text(item["noteTweet"], archive))
    elif kind == "THAR":
        listed = items.get("dataTypes", {})
        for part in (listed.get("tweets") or listed.get("tweet") or {}).get("files", ()):
            archive.promised[text(part["fileName"]).rpartition("/")[2]] = member.label
    else:
        batch.each(member.label, "profile", items if isinstance(items, list) else [items], lambda p: _profile(p, batch))
    return True


def _profile(item: dict[str, Any], batch: Batch) -> None:
    account = item.get("account") or item
    names = (account.get(name) for name in ("accountId", "username", "id", "screen_name"))
    batch.add_account("twitter", *map(text, names))
    batch.add_home_town("twitter", text((item.get("profile", {}).get("description") or item).get("location")))


def _read_long_text(note: dict[str, Any], archive: Archive) -> None:
    whole = _with_links(text(note["core"]["text"]), note["core"].get("urls"), "shortUrl", "expandedUrl")
    archive.long_texts.setdefault(utc(note["createdAt"]).replace(microsecond=0), []).append(whole)


def is_tweets(value: dict[str, Any]) -> bool:
    """A tweet of any generation, or a page of them."""
    page = value.get("data") or value.get("statuses") or value.get("tweet")
    if page and isinstance(page, list | dict):
        first = page[0] if isinstance(page, list) else page
        return isinstance(first, dict) and bool(first.keys() & {"text", "full_text", "author_id"})
    return "__twarc" in value or ("created_at" in value and ("text" in value or "full_text" in value))


class Tweets:
    """The tweets of one file. If they have several authors, each stays the owner of their own."""

    def __init__(self, file: str, batch: Batch) -> None:
        self._file, self._batch = file, batch
        self._archive: Archive = batch.pending(Archive)
        self._posts: list[Post] = []
        self._names: set[str] = set()

    def read(self, item: dict[str, Any]) -> None:
        page = item.get("data") or item.get("statuses")
        if page is None:
            if "meta" not in item and "errors" not in item:  # an empty page of results
                self._read_tweet(item.get("tweet", item), {}, {})
            return
        included = item.get("includes") or {}
        users, places = ({each["id"]: each for each in included.get(name, ())} for name in ("users", "places"))
        tweets = page if isinstance(page, list) else [page]
        self._batch.each(self._file, "tweet", tweets, lambda tweet: self._read_tweet(tweet, users, places))

    def close(self) -> None:
        authors = {post.owner for post in self._posts} - {""}
        if len(authors) == 1:
            self._batch.add_account("twitter", *authors, *self._names)
            self._posts = [post._replace(owner="") for post in self._posts]
        self._archive.tweets += self._posts

    def _read_tweet(self, tweet: dict[str, Any], users: dict[str, Any], places: dict[str, Any]) -> None:
        tweet_id = identifier(tweet.get("id_str") or tweet.get("id"))
        posted = _time(tweet.get("created_at"))
        body = tweet.get("extended_tweet") or tweet.get("note_tweet") or tweet
        words = text(body["full_text"] if "full_text" in body else body["text"])
        if "&" in words:
            words = words.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
        if "://t.co/" in words:
            words = _with_links(words, (body.get("entities") or {}).get("urls"), "url", "expanded_url")
        repost = (
            words.startswith("RT @")
            or bool(tweet.get("retweeted_status"))
            or any(other.get("type") == "retweeted" for other in tweet.get("referenced_tweets") or ())
        )
        lat = lon = accuracy = None
        if not repost and (tweet.get("geo") or tweet.get("coordinates") or tweet.get("place")):
            try:
                lat, lon, accuracy = _location(tweet, places)
            except MALFORMED as error:
                self._batch.skip(self._file, f"the position of tweet {tweet_id}", error)
        author = home = ""
        if user := tweet.get("user") or tweet.get("author") or users.get(tweet.get("author_id", "")):
            author, home = text(user.get("id_str") or user.get("id")), text(user.get("location"))
            self._names.add(text(user.get("screen_name") or user.get("username")))
        if versions := _versions(tweet):
            self._archive.edited.update(versions[: versions.index(tweet_id)] if tweet_id in versions else ())
        day_only = posted < TIMES_LOST_BEFORE and not (posted.hour or posted.minute or posted.second)
        author = author or text(tweet.get("author_id"))
        self._posts.append(Post(tweet_id, author, posted, day_only, lat, lon, accuracy, words, repost, home))


def _versions(tweet: dict[str, Any]) -> list[str]:
    """The ids of all versions of an edited tweet, oldest first."""
    if edits := tweet.get("edit_info"):
        chain = edits.get("initial") or (edits.get("edit") or {}).get("editControlInitial") or {}
        ids = chain.get("editTweetIds")
    else:
        ids = tweet.get("edit_history_tweet_ids")
    return [text(each) for each in ids] if ids and len(ids) > 1 else []


def _time(value: Any) -> datetime:
    if isinstance(value, str) and len(parts := value.split()) == 6 and parts[1] in _MONTHS:
        value = f"{parts[5]}-{_MONTHS[parts[1]]}-{parts[2]:0>2}T{parts[3]}{parts[4]}"
    return utc(value)


def _with_links(words: str, links: Iterable[dict[str, Any]] | None, short: str, target: str) -> str:
    for link in links or ():
        if link.get(short) and link.get(target):
            words = text(words.replace(link[short], text(link[target])))
    return words


def _location(tweet: dict[str, Any], places: dict[str, Any]) -> tuple[float | None, float | None, float | None]:
    geo = tweet.get("geo") or {}
    point = geo.get("coordinates")
    if isinstance(point, dict):  # API v2
        lat, lon = _point(None, point.get("coordinates"))
    else:
        lat, lon = _point(point, (tweet.get("coordinates") or {}).get("coordinates"))
    if lat is not None:
        return lat, lon, None
    place = tweet.get("place") or places.get(geo.get("place_id", "")) or geo
    if box := (place.get("geo") or {}).get("bbox"):
        return box_centre(*map(float, box))
    if outline := (place.get("bounding_box") or {}).get("coordinates"):
        lons, lats = zip(*((float(east), float(north)) for east, north in outline[0]), strict=True)
        return box_centre(min(lons), min(lats), max(lons), max(lats))
    return None, None, None


def _point(lat_lon: Any, lon_lat: Any) -> Position:
    """Twitter gives a point twice, mirrored. A latitude beyond 90° shows that the order was swapped."""
    pairs = []
    for pair, step in ((lat_lon, 1), (lon_lat, -1)):
        if pair:
            lat, lon = (float(value) for value in pair[:2][::step])
            pairs.append((lon, lat) if abs(lat) > 90 else (lat, lon))
    if len(pairs) == 2 and max(abs(one - other) for one, other in zip(*pairs, strict=True)) > 1e-3:
        raise BadRecord("its two positions disagree")
    return position(*pairs[0]) if pairs else NOWHERE
