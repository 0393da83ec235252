"""Makes the pictures in docs/images by following the walkthrough. CONTRIBUTING.md has the command."""

import io
import os
import pty
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

from manual.reader import DOCS, Terminal, Walkthrough
from support.browser import chromium

COLUMNS = 124
WIDTH = 1100
ERASE_LINE = "\x1b[2K"
WINDOW = """<body style="margin: 0; background: #16191d; color: {foreground}">
<pre style="margin: 0; padding: 20px; font: 14px/1.35 monospace; white-space: pre-wrap">{code}</pre>"""


def screen_after(terminal, step):
    """The command, and what it leaves on a real terminal."""
    ours, theirs = pty.openpty()
    with terminal.start(step, theirs):
        os.close(theirs)
        output = b""
        with suppress(OSError):  # how a terminal tells that the command has ended
            while chunk := os.read(ours, 65536):
                output += chunk
    os.close(ours)
    lines = (line.rpartition(ERASE_LINE)[2] for line in output.decode().split("\r\n"))
    return f"\x1b[1;32m$ {step.commands}\x1b[0m" + "\n".join(
        line
        for line in lines
        if "URLs/s" not in line  # the progress line erases itself
    )


def show(page, screen):
    console = Console(file=io.StringIO(), record=True, width=COLUMNS)
    console.print(Text.from_ansi(screen.rstrip()))
    page.set_content(console.export_html(theme=MONOKAI, code_format=WINDOW, inline_styles=True))
    return page.locator("pre")


def save(view, name):
    picture = Image.open(io.BytesIO(view.screenshot())).convert("RGB")
    picture.quantize(128, Image.Quantize.FASTOCTREE).save(DOCS / "images" / f"{name}.png", optimize=True)


def main():
    steps = Walkthrough()
    with TemporaryDirectory() as folder, chromium() as browser:
        terminal = Terminal(Path(folder))
        terminal.environment |= {"COLUMNS": str(COLUMNS), "TERM": "xterm-256color"}
        page = browser.new_page(viewport={"width": WIDTH, "height": 720})
        with terminal.running(steps.serve):
            terminal.run(steps.seeds)
            crawl = screen_after(terminal, steps.crawl)
        # The port and the folder are shown as a reader would have them.
        save(show(page, crawl.replace(f":{steps.port}", ":8700").replace(folder, "~/archiver")), "crawl")
        save(show(page, screen_after(terminal, steps.first_qa)), "qa")
        page.goto((terminal.folder / "collections/town/crawls/first/report.html").as_uri())
        save(page, "report")
        with terminal.running(steps.replay):
            page.goto(steps.replay.promised[0])
            page.frame_locator("iframe").get_by_text("Welkom in Verzinseldam").wait_for()
            page.wait_for_load_state("networkidle")
            save(page, "replay")


if __name__ == "__main__":
    main()
