"""What the end of a URL's path says of the file behind it."""

import re


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


IMAGES = _set("jpg jpeg jfif png apng gif webp avif jxl svg bmp tif tiff ico heic jp2")
MEDIA = _set(
    "mp3 mp4 m4a m4v webm ogg oga ogv opus wav flac aac mov avi mpg mpeg wmv wma flv f4v mid mkv aiff "
    "m3u m3u8 mpd vtt srt"
)
DOCUMENTS = _set(
    "pdf doc docx xls xlsx ppt pptx pps ppsx odt ods odp odg rtf epub csv tsv txt zip gpx kml kmz "
    "docm dotx xlsm xlsb ott djvu mobi 7z rar"
)
PARTS = _set("css js mjs json geojson webmanifest xml xspf wasm swf woff woff2 ttf otf glb")
PAGES = _set("html htm shtml xhtml php asp aspx jsp cfm cgi")

EMBEDDED = IMAGES | MEDIA | PARTS
LINKED = IMAGES | MEDIA | DOCUMENTS

# Some systems put an identifier or a verb after the name, as in "/a.pdf/@@download/file".
_INNER_NAME = re.compile(
    rf"[^/]/[^/:]+\.(?:{'|'.join(sorted(LINKED))})/(?:[0-9a-f-]{{32,}}$|(?:@@|at_)?download\b)", re.IGNORECASE
)


def suffix_of(reference: str) -> str:
    """In lower case and without its dot; "" if there is none."""
    name = reference.partition("?")[0].rpartition("/")[2].partition(";")[0]
    return name.rpartition(".")[2].lower() if "." in name else ""


def is_linked_file(url: str) -> bool:
    """Whether a link leads to a document, an image or a recording. A wiki's "File:A.jpg" is a page."""
    path, _, query = url.partition("?")
    if suffix_of(path) in LINKED:
        return ":" not in path.rpartition("/")[2]
    if _INNER_NAME.search(path):
        return True
    # As in "download.php?file=a.pdf", but not a button that shares or views another URL.
    return "http" not in query and any(map(_names_file, query.lower().split("&")))


def _names_file(argument: str) -> bool:
    name, _, value = argument.partition("=")
    return value in LINKED if name in ("format", "fm", "ext", "output") else suffix_of(argument) in DOCUMENTS
