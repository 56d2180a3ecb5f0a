"""Photo and post tables, as programs write them and as spreadsheets save them. Twitter's old CSV is one too."""

import csv
import io
import re
import zlib
from itertools import islice
from typing import NamedTuple, get_args

import chardet
import polars as pl

from locator.formats import cells, limits
from locator.formats.batch import Batch
from locator.formats.members import BadFile, Member
from locator.formats.twitter import TIMES_LOST_BEFORE
from locator.records import DatePrecision

# Each field's headings without case, spaces or punctuation, the surest first.
_HEADINGS = {
    "id": "id photoid postid tweetid statusid imageid pictureid idstr identifier",
    "owner": "owner ownerid userid user username authorid author photographer",
    "taken": "taken datetaken takenat takenon takendate datetimeoriginal capturetime capturedate captured datecaptured",
    "posted": "posted postedat dateposted postedon published publishedat",
    "date": "datetime timestamp createdat created datecreated date",
    "time": "time timetaken timeposted",
    "lat": "lat latitude gpslatitude gpslat",
    "lon": "lon longitude lng long gpslongitude gpslon",
    "position": "latlon latlng latlong coordinates",
    "title": "title phototitle name headline",
    "description": "description caption desc",
    "tags": "tags phototags keywords tag keyword labels",
    "album": "album albums albumname albumtitle",
    "text": "text fulltext tweet tweettext post posttext content message body",
    "camera": "camera cameramodel",
    "file_name": "filename file",
    "accuracy_km": "accuracykm",
    "radius_km": "radiuskm",
    "date_precision": "dateprecision",
    "home_town": "hometown",
    "preview_url": "previewurl",
    "day_only": "dayonly",
    "repost": "repost retweet isretweet",
    "retweeted_status_id": "retweetedstatusid",
    "source": "source",
}
_FIELDS = {heading: field for field, headings in _HEADINGS.items() for heading in headings.split()}
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "ascii"]
_ENCODINGS += ["cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp850", "mac-roman"]
_ENCODINGS += ["cp932", "cp949", "gb18030", "big5hkscs"]
_HEADER_WITHIN_LINES = 30
# Rows of GeoPlace's own estimates table whose position is not a geotag.
_OUR_SOURCES = ["estimate", "accepted", "confirmed"]


class Header(NamedTuple):
    line: int  # lines before the first row
    separator: str
    headings: list[str]
    has_id: bool


def find_header(start: str) -> Header | None:
    """The line with the most known headings. It also tells the separator, which title rows hide from a sniffer."""
    best, found = (False, 1), None
    for number, line in enumerate(islice(io.StringIO(start, newline=None), _HEADER_WITHIN_LINES), 1):
        for separator in ",;\t|":
            headings = next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True), [])
            fields = {_FIELDS.get(_plain(heading)) for heading in headings} - {None}
            if (score := ("id" in fields, len(fields))) > best:
                best, found = score, Header(number, separator, headings, "id" in fields)
        if best >= (True, 3):
            break
    return found


def read_table(member: Member, batch: Batch) -> None:
    data = member.read()
    rows, header, columns = _text_rows(data)
    is_posts = _holds_posts(columns, header)
    table = cells.sound_rows(_convert(rows, is_posts), member.label, batch)
    if "retweeted_status_id" in columns:
        batch.add_post_frame(_as_tweets(table), "twitter_csv")
    elif is_posts:
        batch.add_post_frame(table, "table")
    else:
        batch.add_photo_frame(table, "table", f"table:{zlib.crc32(data):x}")


def read_position_table(member: Member, batch: Batch) -> pl.DataFrame:
    """id, owner, lat, lon and radius_km of each row, whether or not its position is a geotag."""
    rows, _, columns = _text_rows(member.read())
    if "lat" not in columns:
        raise BadFile("its header row has no lat and lon columns")
    rows = rows.with_columns(pl.lit(None, pl.String).alias(name) for name in {"owner", "radius_km"} - columns.keys())
    rows = cells.with_fault(cells.with_position(rows), pl.col("id").is_null(), "it has no id")
    return cells.sound_rows(rows, member.label, batch).select(
        "id", pl.col("owner").fill_null(""), "lat", "lon", cells.number(pl.col("radius_km"))
    )


def _text_rows(data: bytes) -> tuple[pl.DataFrame, Header, dict[str, int]]:
    encoding = chardet.detect(data, max_bytes=len(data), include_encodings=_ENCODINGS)["encoding"] or "utf-8"
    if encoding not in ("utf-8", "ascii"):
        data = data.decode(encoding).encode()
    data = data.replace(b"\0", b"")
    if not (header := find_header(data[: 1 << 16].decode(errors="replace"))):
        raise BadFile("it has no header row with an id column")
    columns = _columns(header.headings)
    rows = _clean_rows(data, header, columns)
    if rows is None:
        rows = _untidy_rows(data, header, columns)
    rows = rows.with_columns(pl.col(list(columns)).str.strip_chars().replace("", None))
    return rows.filter(pl.any_horizontal(pl.col(list(columns)).is_not_null())), header, columns


def _plain(heading: str) -> str:
    return re.sub(r"\(.*\)|[\W_]", "", heading.lower())


def _columns(headings: list[str]) -> dict[str, int]:
    plain = [_plain(heading) for heading in headings]
    columns = {}
    for field, names in _HEADINGS.items():
        if name := next((name for name in names.split() if name in plain), None):
            if plain.count(name) > 1:
                raise BadFile(f"it has two columns named {headings[plain.index(name)].strip()!r}; remove or rename one")
            columns[field] = plain.index(name)
    if "id" not in columns:
        raise BadFile("its header row has no id column")
    if ("lat" in columns) != ("lon" in columns):
        raise BadFile(f"its header row has no {'lon' if 'lat' in columns else 'lat'} column to go with the other")
    return columns


def _holds_posts(columns: dict[str, int], header: Header) -> bool:
    if columns.keys() & {"taken", "title", "album"} and not {"posted", "text"} <= columns.keys():
        return _plain(header.headings[columns["id"]]) in ("postid", "tweetid", "statusid")
    return "text" in columns or ("posted" in columns and not columns.keys() & {"tags", "description"})


def _clean_rows(data: bytes, header: Header, columns: dict[str, int]) -> pl.DataFrame | None:
    """Polars is many times faster than the csv module, but only takes tables that keep to the standard."""
    first = data[: data.find(b"\n") + 1]
    if header.line > 1 or not first or b"\r" in first[:-2] or f"{header.separator} ".encode() in first:
        return None
    try:
        rows = pl.read_csv(data, separator=header.separator, infer_schema=False)
    except pl.exceptions.PolarsError:
        return None
    if rows.width != len(header.headings):
        return None
    chosen = {field: pl.nth(index) for field, index in columns.items()}
    line = pl.int_range(2, pl.len() + 2)
    if data.count(b"\n", 0, -1) > rows.height:
        breaks = pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True))
        line += breaks.cum_sum() - breaks
    return rows.select(**chosen, line=line, fault=pl.lit(None, pl.String))


def _untidy_rows(data: bytes, header: Header, columns: dict[str, int]) -> pl.DataFrame:
    lines = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline=None)
    csv.field_size_limit(limits.FILE_BYTES)
    # The empty line at the end shows up as a row of its own unless a quote was left open.
    body = [*islice(lines, header.line, None), "\n", "\n"]
    reader = csv.reader(body, delimiter=header.separator, skipinitialspace=True)
    width, line, rows = len(header.headings), header.line + 1, []
    may_spill = header.headings[-1] == "expanded_urls"  # Twitter gave each further link a cell of its own
    for row in reader:
        if row and reader.line_num == len(body):
            raise BadFile(f"line {line} opens a quotation mark that is never closed")
        if row != header.headings:
            fault = "it has more cells than the header; put quotes around text that holds the separator"
            values = [row[index] if index < len(row) else None for index in columns.values()]
            rows.append((*values, line, fault if not may_spill and "".join(row[width:]).strip() else None))
        line = header.line + reader.line_num + 1
    return pl.DataFrame(rows, dict.fromkeys(columns, pl.String) | {"line": pl.Int64, "fault": pl.String}, orient="row")


def _convert(rows: pl.DataFrame, is_posts: bool) -> pl.DataFrame:
    has = set(rows.columns)
    rows = cells.with_fault(rows, pl.col("id").is_null(), "it has no id")
    rounded = pl.col("id").str.contains(r"^\d[.,]\d+E\+\d+$")
    rows = cells.with_fault(rows, rounded, "a spreadsheet has rounded its id; format that column as text")
    footer = pl.col("id").str.contains(r"(?i)^(?:(?:grand |sub)?totals?|sum|summe|average|```):?$")
    rows = cells.with_fault(rows, footer & (pl.col("line") == pl.col("line").max()), "it is a footer, not a record")
    if "position" in has and "lat" not in has:
        pair = pl.col("position").str.extract_groups(r"^\(?([^,;]*)[,; ](.*?)\)?$")
        rows = rows.with_columns(lat=pair.struct[0].fill_null(pl.col("position")), lon=pair.struct[1])
    if "lat" in rows.columns:
        if "source" in has:
            ours = pl.col("source").str.to_lowercase().is_in(_OUR_SOURCES).fill_null(False)
            rows = rows.with_columns(pl.when(~ours).then(pl.col("lat", "lon")))
        rows = cells.with_position(rows)
    rows = _with_time(rows, is_posts)
    truth = ["true", "1", "yes", "y", "x", "wahr", "vrai"]
    conversions = {
        "tags": cells.split(rows, "tags", ",") if "tags" in has else None,
        "accuracy_km": cells.number(pl.col("accuracy_km")).abs(),
        "repost": pl.col("repost").str.to_lowercase().is_in(truth),
    }
    rows = cells.with_length_fault(rows)
    rows = rows.with_columns(**{name: value for name, value in conversions.items() if name in has})
    if "album" in has:
        rows = rows.with_columns(albums=cells.split(rows, "album", "; "))
    if "preview_url" in has:
        rows = rows.with_columns(pl.when(pl.col("preview_url").str.contains(cells.FLICKR_IMAGE)).then("preview_url"))
    if is_posts:
        day_only = pl.col("precision") != "second"
        if "day_only" in has:
            day_only |= pl.col("day_only").str.to_lowercase().is_in(truth).fill_null(False)
        utc = pl.col("moment") - pl.duration(minutes=pl.col("utc_offset").fill_null(0))
        return rows.with_columns(posted=utc, day_only=day_only)
    precision = pl.col("precision")
    if "date_precision" in has:
        stated = pl.col("date_precision").str.to_lowercase()
        precision = pl.when(stated.is_in(get_args(DatePrecision))).then(stated).otherwise(precision)
    return rows.with_columns(taken="moment", date_precision=precision)


def _with_time(rows: pl.DataFrame, is_posts: bool) -> pl.DataFrame:
    names = [name for name in ("posted" if is_posts else "taken", "date", "time") if name in rows.columns]
    spelled = pl.col(names[0]) if names else pl.lit(None, pl.String)
    if len(names) > 1 and names[-1] == "time":
        apart = ~spelled.str.contains(":") & pl.col("time").is_not_null()
        spelled = pl.when(apart).then(spelled + " " + pl.col("time")).otherwise(spelled)
    return cells.with_moment(rows.with_columns(spelled=spelled))


def _as_tweets(table: pl.DataFrame) -> pl.DataFrame:
    posted = pl.col("posted")
    words = pl.col("text") if "text" in table.columns else pl.lit("")
    return table.with_columns(
        text=words.str.replace_many(["&lt;", "&gt;", "&amp;"], ["<", ">", "&"]),
        repost=pl.col("retweeted_status_id").is_not_null() | words.str.starts_with("RT @"),
        day_only=(posted < TIMES_LOST_BEFORE) & (posted == posted.dt.truncate("1d")),
    )
