"""Small pages that show a visitor nothing yet: a login, a request for consent, or a shell for scripts.

They are known by their structure: what is left once forms, menus and headings are taken away.
"""

import re

from archiver.web.markup.charset import decode_html
from archiver.web.markup.tree import Document, Element, Text, parse_page

LOGIN, CONSENT, SHELL = "wall:login", "wall:consent", "shell"
FORWARD = "shell:forward"  # nothing but a script that sends the visitor on
FORM = "wall:form"  # little but a form, which is a wall only if visitors are sent there

MOST_AROUND_FORM = 160  # characters of prose
MOST_AROUND_BANNER = 20
MOST_IN_SHELL = 40
MOST_THIN_TEXT = 600  # with its title, menus and request for scripts
MOST_ANCHORS = 12
MOST_TAGS = 2_000

_UNSEEN = "head, script, style, template, noscript, svg"
_MENUS_AND_LABELS = "nav, header, footer, label, select"
_CONTROLS = "button, input[type=submit], input[type=button], input[type=image], [role=button]"
_MOUNTS = "#root, #app, #__next, #__nuxt, #___gatsby, app-root, [ng-view], [ui-view], router-view"
_CONTENT = "img, video, audio, iframe, frame, object, embed, applet"
_HAS_CONTROL = re.compile(rb"<(?:button|input|form)")
_CONSENT = re.compile(
    r"cookie|consent|gdpr|toestemming|zustimm|einwillig|samtyck|samtykk|eväste|ciastecz|çerez|куки|クッキー|쿠키",
    re.IGNORECASE,
)
# Cookies are baked too. With only a link to go on by, the page must speak of the other kind.
_OF_TRACKING = re.compile(
    r"accept|agree|allow|akkoord|accord|toest|zustimm|einverst|consent|priva|track|analy|browser|site\b"
    r"|\bok\b|(?:use|gebruik|verwend|utili|plaats)\w* (?:\w+ )?cookies"
    r"|samtyck|samtykk|eväste|ciastecz|çerez|куки|クッキー|쿠키"
)
_SENDS_ON = re.compile(rb"location(?:\.href)?\s*=\s*[\"']|location\.(?:replace|assign)\(\s*[\"']")
_DECORATION = re.compile(r"logo|icon|brand|captcha|spinner|load(?:er|ing)\.", re.IGNORECASE)
_WAITING = re.compile(r"javascript|\{\{|(?:\.\.\.|…)$", re.IGNORECASE)


def wall_of(markup: bytes, content_type: str, words: str) -> str:
    """The annotation for a page with little text, or "". `words` is that text, in lower case."""
    lowered = markup.lower()
    is_short = len(words) <= MOST_THIN_TEXT
    may_be_shell = is_short and b"<script" in lowered
    may_ask = b"password" in lowered or "cookie" in words
    may_ask = may_ask or bool(_HAS_CONTROL.search(lowered) and (is_short or _CONSENT.search(words)))
    if not (may_be_shell or may_ask) or lowered.count(b"<") > MOST_TAGS:
        return ""
    tree = parse_page(decode_html(markup, content_type).data).tree
    has_bundle = tree.select_one("script[src], script[type=module]") is not None
    tree.remove(_UNSEEN)
    is_bare = not _has_content(tree)
    has_password = tree.select_one("input[type=password i]")
    if is_bare and has_password and _length(_prose(tree, "form")) <= MOST_AROUND_FORM:
        return LOGIN
    if is_bare and _CONSENT.search(words) and _asks_consent(tree, words):
        return CONSENT
    if may_be_shell and _is_shell(tree, has_bundle):
        return FORWARD if not has_bundle and _SENDS_ON.search(lowered) else SHELL
    is_form = (has_password or tree.select_one(_CONTROLS)) and not tree.select_one("textarea")
    return FORM if is_form and _length(_prose(tree, "form")) <= MOST_AROUND_FORM else ""


def _has_content(tree: Document) -> bool:
    """A picture or a list of links is content, however few words come with it."""
    shown = (
        element for element in tree.select(_CONTENT) if not element.closest(f"{_MENUS_AND_LABELS}, form")
    )
    anchors = (element for element in tree.select("a[href]") if not element.closest(_MENUS_AND_LABELS))
    return any(not _DECORATION.search(element.html) for element in shown) or len([*anchors]) > MOST_ANCHORS


def _texts(tree: Document) -> list[tuple[str, Element]]:
    nodes = (node for node in tree.descendants if isinstance(node, Text))
    return [
        (node.text.strip(), node.parent)
        for node in nodes
        if node.text.strip() and isinstance(node.parent, Element)
    ]


def _prose(tree: Document, *without: str) -> list[str]:
    around = ", ".join([_MENUS_AND_LABELS, _CONTROLS, "a, h1, h2", *without])
    return [text for text, parent in _texts(tree) if not parent.closest(around)]


def _length(texts: list[str]) -> int:
    return sum(map(len, texts))


def _asks_consent(tree: Document, words: str) -> bool:
    """The request runs from its first mention to the next button. A banner has a page around it."""
    before, after, has_asked, has_button = 0, 0, False, False
    buttons = f"{_CONTROLS}, a" if _OF_TRACKING.search(words) else _CONTROLS
    for node in tree.descendants:
        if isinstance(node, Element):
            has_button = has_button or (has_asked and node.matches(buttons))
        elif isinstance(node, Text) and isinstance(parent := node.parent, Element):
            if parent.closest(f"{_MENUS_AND_LABELS}, {_CONTROLS}, a"):
                continue
            if _CONSENT.search(node.text):
                has_asked = True
            elif not parent.closest("h1, h2, form"):
                before += len(node.text.strip()) * (not has_asked)
                after += len(node.text.strip()) * has_button
    return has_button and before + after <= MOST_AROUND_BANNER


def _is_shell(tree: Document, has_bundle: bool) -> bool:
    mount = tree.select_one(_MOUNTS)
    has_links = any(not anchor.closest(_MENUS_AND_LABELS) for anchor in tree.select("a[href]"))
    if _has_content(tree) or (has_links and (not mount or mount.select_one("a[href]"))):
        return False
    texts = [(text, parent) for text, parent in _texts(tree) if not parent.closest(f"{_MENUS_AND_LABELS}, a")]
    texts = [(text, parent) for text, parent in texts if not _WAITING.search(text)]
    if not texts:
        return True
    main = tree.select_one("main, [role=main]")
    if has_bundle and main and not main.text.strip() and not main.select_one("a[href], input, button"):
        return _length(_prose(tree)) <= MOST_AROUND_FORM  # the server sends only the frame of the page
    if not has_bundle or _length([text for text, _ in texts]) > MOST_IN_SHELL:
        return False
    # A few words, as "Loading" or the site's name, beside or in the element that scripts fill.
    return mount is not None and not any(parent.closest("p, li, td") for _, parent in texts)
