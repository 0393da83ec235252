"""Links in streams, PDFs, manifests, bucket listings, applets and the HTML inside feeds."""

import gzip
import html
from operator import attrgetter

import pytest

from archiver.web.extract import extract_links
from archiver.web.extract.media import pdf as pdf_links
from archiver.web.extract.media.playlist import MAX_LIVE_SEGMENTS, MAX_SEGMENTS
from archiver.web.http.framing import parse_head
from archiver.web.http.head import Head
from support.pdf import pdf

HLS, DASH = "application/vnd.apple.mpegurl", "application/dash+xml"

links_and_notes = attrgetter("links", "notes")


def extracted(body, mime, url="http://a.nl/", **options):
    head = Head(200, {"content-type": [mime], "date": ["Thu, 01 Jan 2026 01:00:00 GMT"]})
    return extract_links(url, head, body if isinstance(body, bytes) else body.encode(), **options)


def found(*arguments, **options):
    return [link.url.removeprefix("http://a.nl/") for link in extracted(*arguments, **options).links]


def mpd(content, attributes='mediaPresentationDuration="PT5S"'):
    return f'<MPD xmlns="urn:mpeg:dash:schema:mpd:2011" {attributes}><Period>{content}</Period></MPD>'


def track(content, mime="video/mp4", representations='<Representation id="v" bandwidth="7"/>'):
    return f'<AdaptationSet mimeType="{mime}">{content}{representations}</AdaptationSet>'


@pytest.mark.parametrize("mime", [HLS, "text/plain", "text/html", "application/x-whatever"])
def test_hls_gives_one_rendition(mime):
    master = """#EXTM3U
#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="a",NAME="en",URI="en.m3u8"
#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="a",NAME="nl",DEFAULT=YES,URI="nl.m3u8"
#EXT-X-MEDIA:TYPE=SUBTITLES,GROUP-ID="s",NAME="fy",URI="fy.m3u8"
#EXT-X-STREAM-INF:BANDWIDTH=90,AUDIO="a",SUBTITLES="s"
high.m3u8
#EXT-X-STREAM-INF:BANDWIDTH=10
low.m3u8
#EXT-X-I-FRAME-STREAM-INF:BANDWIDTH=1,URI="i.m3u8"
"""
    assert found(master, mime) == ["high.m3u8", "nl.m3u8", "fy.m3u8"]


def test_hls_segments_come_with_their_keys():
    lines = ["#EXTM3U", '#EXT-X-MAP:URI="i.mp4"']
    for n in (1, 2):
        lines += [f'#EXT-X-KEY:METHOD=AES-128,URI="k{n}"', "#EXTINF:2,", f"{n}.ts"]
    assert found("\r\n".join([*lines, "#EXT-X-ENDLIST"]), HLS) == ["k1", "i.mp4", "1.ts", "k2", "2.ts"]


def test_live_hls_gives_its_latest_segments():
    body = "#EXTM3U\n#EXT-X-TARGETDURATION:2\n" + "".join(f"#EXTINF:2,\n{n}.ts\n" for n in range(500))
    assert found(body, HLS) == [f"{n}.ts" for n in range(500 - MAX_LIVE_SEGMENTS, 500)]
    assert len(found(body + "#EXT-X-ENDLIST", HLS)) == 500


def test_plain_and_faulty_playlists():
    assert found("# mix\n1.mp3\n\n2.mp3", "text/plain", "http://a.nl/x.m3u") == ["1.mp3", "2.mp3"]
    assert found("#EXTM3U\n#EXT-X-TARGETDURATION:x\n#EXTINF:y\n1.ts", HLS) == ["1.ts"]
    assert found("<html>Not here", HLS) == []


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            track('<SegmentTemplate duration="2" initialization="i$Bandwidth$" media="$Number%03d$"/>'),
            "i7 001 002 003",
        ),
        (
            track(
                '<SegmentTemplate media="$RepresentationID$-$Time$"><SegmentTimeline><S t="1" d="1" r="1"/>'
                '<S d="1" r="-1"/></SegmentTimeline></SegmentTemplate>'
            ),
            "v-1 v-2 v-3 v-4",
        ),
        (
            "<BaseURL>d/</BaseURL><BaseURL>mirror/</BaseURL>"
            + track('<SegmentList><Initialization sourceURL="i"/><SegmentURL media="1"/></SegmentList>'),
            "d/i d/1",
        ),
        (
            track(
                "",
                representations="".join(
                    f'<Representation bandwidth="{n}"><BaseURL>{n}.mp4</BaseURL></Representation>'
                    for n in (5, 30, 9)
                ),
            )
            + track("<BaseURL>nl.m4a</BaseURL>", "audio/mp4")
            + track("<BaseURL>en.m4a</BaseURL>", "audio/mp4")
            + track("<BaseURL>nl.vtt</BaseURL>", "text/vtt"),
            "30.mp4 nl.m4a nl.vtt",
        ),
    ],
)
def test_dash(content, expected):
    assert found(mpd(content), DASH) == expected.split()


def test_dash_is_bounded():
    content = track('<SegmentTemplate duration="2" media="$Number$"/>')
    live = 'type="dynamic" availabilityStartTime="2026-01-01T00:00:00Z" timeShiftBufferDepth="PT6S"'
    assert found(mpd(content, live), DASH) == ["1798", "1799", "1800"]
    endless = extracted(mpd(content, 'mediaPresentationDuration="P99999D"'), DASH)
    assert (len(endless.links), endless.notes) == (MAX_SEGMENTS, ("links-capped",))
    assert extracted("<MPD><Period>", DASH).notes == ("playlist-unreadable",)


@pytest.mark.parametrize("mime", ["application/pdf", "application/force-download", "text/html"])
def test_pdf(mime):
    body = pdf("http://a.nl/x", "y.pdf", "mailto:a@a.nl", text="Zie http://a.nl/written voor meer")
    assert found(body, mime) == ["x", "y.pdf"]
    assert [link.url for link in extracted(body, mime, guess=True).guesses] == ["http://a.nl/written"]


def test_a_pdf_that_is_cut_short_gives_what_is_legible():
    links, notes = links_and_notes(
        extracted(pdf("http://a.nl/x").partition(b"4 0 obj")[0], "application/pdf")
    )
    assert ([link.url for link in links], notes) == (["http://a.nl/x"], ("pdf-unreadable",))


def test_a_pdf_that_takes_too_long_costs_only_its_own_links(monkeypatch):
    slow = pdf("http://a.nl/x", text=") Tj (a" * 3_000_000)
    with monkeypatch.context() as patch:
        patch.setattr(pdf_links, "MAX_CPU_SECONDS", 0.05)
        assert extracted(slow, "application/pdf", guess=True).notes == ("pdf-unreadable",)
    assert found(pdf("http://a.nl/y"), "application/pdf") == ["y"]


def test_web_manifest():
    body = """{"name": "a.png", "start_url": "/?app", "icons": [{"src": "i.png"}, 3],
        "screenshots": [{"src": "s"}], "shortcuts": [{"url": "/new", "icons": [{"src": "n.png"}]}]}"""
    assert found(body, "application/json", "http://a.nl/m/x") == ["m/i.png", "m/s", "m/n.png", "?app", "new"]


@pytest.mark.parametrize(
    ("url", "listing", "expected"),
    [
        ("", "<Contents><Key>a b+c?.txt</Key></Contents><Key>d/</Key>", "a%20b%2Bc%3F.txt"),
        ("b?marker=a", "<IsTruncated>true</IsTruncated><Key>k</Key>", "b/k b?marker=k"),
        ("", "<NextMarker>n/1</NextMarker><Key>k</Key>", "k ?marker=n%2F1"),
        (
            "?list-type=2",
            "<NextContinuationToken>t=</NextContinuationToken>",
            "?list-type=2&continuation-token=t%3D",
        ),
        (
            "?delimiter=/",
            "<Prefix/><CommonPrefixes><Prefix>d/</Prefix></CommonPrefixes>",
            "?delimiter=%2F&prefix=d%2F",
        ),
        ("", "<EncodingType>url</EncodingType><Key>a+%C3%A9</Key>", "a%20%C3%A9"),
    ],
)
def test_bucket_listings(url, listing, expected):
    body = f"<ListBucketResult><Name>b</Name>{listing}</ListBucketResult>"
    assert found(body, "application/xml", f"http://a.nl/{url}") == expected.split()


def test_azure_listing():
    body = "<EnumerationResults><Blobs><Blob><Name>k</Name></Blob></Blobs><NextMarker>m</NextMarker>"
    assert found(body, "application/xml", "http://a.nl/c?comp=list") == ["c/k", "c?comp=list&marker=m"]


def test_a_list_of_urls_in_gzip():
    assert found(gzip.compress(b"http://a.nl/1\nhttp://a.nl/2\n"), "application/gzip") == ["1", "2"]


TEASER = '<a href="/a">x</a><img srcset="/i.png 2x">'


@pytest.mark.parametrize(
    "feed",
    [
        f"<rss><item><description>{html.escape(TEASER)}</description></item></rss>",
        f"<rss><item><content:encoded><![CDATA[{TEASER}]]></content:encoded></item></rss>",
        f'<feed><entry><summary type="html">{html.escape(TEASER)}</summary></entry></feed>',
        '<feed><entry><content type="xhtml"><a href="/a">x</a><img src="/i.png"/></content></entry>',
    ],
)
def test_html_in_a_feed(feed):
    assert sorted(found(feed, "application/xml")) == ["a", "i.png"]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('<applet code="nl.Klok" codebase="java"></applet>', "java/nl/Klok.class"),
        ('<applet code="K.class" archive="a.jar,b.jar"></applet>', "a.jar b.jar"),
        ('<object><param name=ARCHIVE value="a.jar"><param name=codebase value="/j/"></object>', "j/a.jar"),
        ('<object data="f.swf" codebase="http://plugin.com/f.cab"></object>', "f.swf"),
    ],
)
def test_applets(markup, expected):
    assert found(markup, "text/html") == expected.split()


@pytest.mark.parametrize("mime", ["", "text/html", "text/plain", "application/x-css", "text/javascript"])
def test_a_stylesheet_is_read_for_its_role(mime):
    assert found("p{background:url(b.png)}", mime, stylesheet=True) == ["b.png"]
    assert found("p{background:url(b.png)}", mime) == []


def test_a_late_charset_counts_unless_a_script_holds_it():
    start = f"<script>x = '<meta charset=koi8-r>'</script><style>{' ' * 99_000}</style>"
    assert found(f"{start}<meta charset=cp1251><a href=я>".encode("cp1251"), "text/html") == ["%D1%8F"]


def test_a_variant_with_only_sound_never_replaces_the_picture():
    head = parse_head(b"HTTP/1.1 200 OK\r\nContent-Type: application/x-mpegurl\r\n\r\n")
    body = b"""#EXTM3U
#EXT-X-STREAM-INF:BANDWIDTH=90000,CODECS="avc1.42e00a,mp4a.40.2"
picture.m3u8
#EXT-X-STREAM-INF:BANDWIDTH=128000,CODECS="mp4a.40.2"
sound.m3u8
"""
    assert [link.url for link in extract_links("http://a.nl/", head, body).links] == [
        "http://a.nl/picture.m3u8"
    ]
