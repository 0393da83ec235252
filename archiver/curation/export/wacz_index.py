"""The lines of a WACZ's index, from which both pywb and ReplayWeb.page must pick the right capture."""

import json
import re
import sqlite3
from collections.abc import Iterator
from itertools import islice
from urllib.parse import urlsplit

from archiver.collection.layout import crawl_of
from archiver.collection.times import timestamp
from archiver.collection.warc.text import one_word
from archiver.collection.warc.urns import is_rendering
from archiver.curation.export import substitutes
from archiver.curation.export.inventory import Inventory
from archiver.curation.replay.standing import COMPARED, Standing
from archiver.web.http.methods import Call, lookup_url
from archiver.web.urls.surt import surt

_HAS_PAYLOAD = "(NOT is_revisit OR holder IS id)"


def _replay_key(url: str) -> str:
    """The SURT by which ReplayWeb.page finds a block. Where pywb's differs, a capture is listed twice."""
    url = one_word(url)  # a form's body may hold anything
    parts = urlsplit(re.sub(r"^(https?://)www\d*\.", r"\1", url).lower())
    host, port = re.subn(r":[0-9]+$", "", parts.netloc.rpartition("@")[2])
    authority = ",".join(reversed(host.split("."))) + (f":{parts.port}" if port else "")
    query = "?" + "&".join(sorted(parts.query.split("&"))) if parts.query else ""
    return f"{authority}){parts.path}{query}"


def _gives_way(inventory: Inventory, row: sqlite3.Row) -> bool:
    """Whether it was cut off, while there is a whole capture. A reader would choose by time alone."""
    is_whole = "url = ? AND chosen AND status = 200 AND NOT is_truncated"
    return bool(
        row["is_truncated"] and not is_rendering(row["url"]) and inventory.count(is_whole, row["url"])
    )


def _is_outranked(inventory: Inventory, row: sqlite3.Row) -> bool:
    """Whether its crawl has a capture of the URL that a visitor has more use for."""

    def standing(capture: sqlite3.Row) -> Standing:
        return Standing.of(capture["status"], capture["role"], capture["hop_path"])

    query = "SELECT * FROM captures INDEXED BY by_url WHERE url = ? AND id != ? AND chosen > 0"
    others = inventory.db.execute(query, (row["url"], row["id"]))
    rivals = islice((other for other in others if crawl_of(other["warc"]) == crawl_of(row["warc"])), COMPARED)
    if not any(map(standing(row).gives_way_to, map(standing, rivals))):
        return False
    return not inventory.count("original = ?", row["id"])  # whose revisits find it by the index


def index_lines(inventory: Inventory, is_small: bool) -> Iterator[bytes]:
    inventory.db.execute("CREATE INDEX by_original ON captures (original)")
    query = f"""SELECT id, warc, target, url, call, micros, digest, status, mime, role, hop_path,
    is_truncated, length, new_warc, new_offset, its_length, its_offset, {_HAS_PAYLOAD} AS has_payload,
    EXISTS (SELECT 1 FROM captures AS other WHERE url = captures.url AND id != captures.id) AS has_others,
    {_HAS_PAYLOAD} AND EXISTS (
        SELECT 1 FROM captures AS later
        WHERE later.url = captures.url AND later.micros > captures.micros AND chosen AND {_HAS_PAYLOAD}
    ) AS is_superseded FROM captures LEFT JOIN substitutes USING (id) WHERE chosen"""
    for row in inventory.db.execute(query):
        if row["has_others"] and (_gives_way(inventory, row) or _is_outranked(inventory, row)):
            continue
        # For a revisit's original, ReplayWeb.page takes the first response from that millisecond on.
        # With the time in whole seconds, that would be the next version.
        moment = timestamp(row["micros"]) + (
            f"{row['micros'] // 1000 % 1000:03d}" if row["is_superseded"] else ""
        )
        entry = {
            "url": row["target"],
            "mime": (row["mime"] or "unk") if row["has_payload"] else "warc/revisit",
            "status": "200" if row["its_length"] and row["status"] == 304 else str(row["status"]),
            "digest": row["digest"],
            "length": str(row["length"]),
            "offset": str(row["new_offset"]),
            "filename": row["new_warc"],
        }
        if row["its_length"]:
            place = {"length": str(row["its_length"]), "offset": str(row["its_offset"])}
            entry |= {**place, "filename": substitutes.WARC}
        url = row["url"]
        if row["call"]:
            call = Call(*json.loads(row["call"]))
            entry |= {"method": call.method, "requestBody": call.request_body}
            url = lookup_url(row["target"], call.method, call.key_query)
        for key in {surt(url)} if is_small or is_rendering(url) else {surt(url), _replay_key(row["url"])}:
            yield f"{key} {moment} {json.dumps(entry)}\n".encode()
