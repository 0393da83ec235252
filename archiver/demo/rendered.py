"""Tells from a crawl.log what rendering added to the site that a script builds."""

from collections.abc import Iterator, Sequence

from archiver.crawls.log import LogLine
from archiver.demo.sites.house_style import LIBRARY
from archiver.frontier import reasons
from archiver.frontier.render_notes import Gain, gain_in
from archiver.terminal import counted


def describe_renders(log: Sequence[LogLine]) -> Iterator[str]:
    yield f'A script builds the pages of {LIBRARY}, behind a consent banner and a "more" button.'
    renders = [line for line in log if line.status == reasons.RENDERED]
    if not renders:
        yield "No script was run, so the harvest has only its empty front page."
        if any(reasons.NO_BROWSER in line.annotations for line in log):
            yield "For the rest, install Chromium. On Debian: sudo apt install chromium-headless-shell"
        return
    gains = {line.url.removesuffix("#"): gain_in(line.annotations) for line in renders}
    gains = {url: gain for url, gain in sorted(gains.items()) if any(gain)}
    if any({"consent:refused", "pressed-more:1"} <= set(line.annotations) for line in renders):
        yield "As a visitor would, the browser refused the cookies and pressed the button."
    yield f"Chromium rendered {counted(len(renders), 'page')}. This is what scripts added:"
    width = max(map(len, gains), default=0)
    yield "".join([" " * width, *(f"  {name}" for name in Gain._fields)])
    for url, gain in gains.items():
        yield "".join([url.ljust(width), *(f"  {n:{len(name)}}" for name, n in gain._asdict().items())])
