"""Links in the listing of a storage bucket: Amazon S3 and its likes, Google Cloud Storage, and Azure."""

from urllib.parse import parse_qsl, quote, unquote_plus, urlencode

from archiver.web.extract.collector import LinkSource
from archiver.web.extract.xml.scanner import Scanner
from archiver.web.link import LISTING, SITEMAP_ENTRY

ROOTS = frozenset({"listbucketresult", "enumerationresults"})

_TAGS = Scanner(
    b"key|name|prefix|blob|blobprefix|commonprefixes|istruncated|nextmarker|nextcontinuationtoken|encodingtype"
)
_POSITIONS = ("marker", "continuation-token", "start-after")
_KEPT = "/!$&'()*,=:@"  # as a page would write them; S3 reads "+" as a space


def find_links(data: bytes, source: LinkSource) -> None:
    keys, folders, about, within = [], [], {}, ""
    for tag in _TAGS.scan(data, source.found):
        if tag.name.lstrip("/") in ("blob", "blobprefix", "commonprefixes"):
            within = "" if tag.name.startswith("/") else tag.name
        elif tag.name == "key" or (tag.name, within) == ("name", "blob"):
            keys.append(tag.text)
        elif within in ("blobprefix", "commonprefixes") and tag.name in ("name", "prefix"):
            folders.append(tag.text)
        else:
            about[tag.name] = tag.text
    marker = about.get("nextmarker", "")
    if about.get("encodingtype") == "url":
        keys, folders = list(map(unquote_plus, keys)), list(map(unquote_plus, folders))
        marker = unquote_plus(marker)

    address, _, query = source.base.partition("?")
    for key in keys:
        if not key.endswith("/"):
            source.add(f"{address.removesuffix('/')}/{quote(key, safe=_KEPT)}", SITEMAP_ENTRY)
    asked = {name: value for name, value in parse_qsl(query) if name not in _POSITIONS}
    changes = [{"prefix": folder} for folder in folders]
    if token := about.get("nextcontinuationtoken"):
        changes.append({"list-type": "2", "continuation-token": token})
    elif marker or (about.get("istruncated") == "true" and keys):
        changes.append({"marker": marker or keys[-1]})
    for change in changes:
        source.add(f"{address}?{urlencode(asked | change, quote_via=quote)}", LISTING)
