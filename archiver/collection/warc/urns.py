"""The names of a rendering's records, as Browsertrix gives them: a prefix and the page's URL."""

VIEW = "urn:view:"
TEXT = "urn:text:"
FINAL_TEXT = "urn:textFinal:"  # only Browsertrix's, after its behaviours have run
PAGE_INFO = "urn:pageinfo:"
PREFIXES = (VIEW, TEXT, PAGE_INFO)
INDEX_PREFIXES = tuple(prefix.encode() for prefix in PREFIXES)  # such a name is its own index key

RENDERING = "rendering"  # their role


def is_rendering(name: str) -> bool:
    return name.startswith(PREFIXES)


def page_of(name: str) -> str:
    """With its fragment, if it is a route. Any other URL is its own page."""
    return name.split(":", 2)[2] if is_rendering(name) else name
