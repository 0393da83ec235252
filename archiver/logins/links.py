"""What a link is for, by its address and text: logging in, logging out, or changing something."""

import re
from urllib.parse import parse_qsl, unquote

from archiver.frontier.reasons import ACTION, LOGOUT
from archiver.web.urls import target_of

_OUT = (
    "(?:log|sign) ?(?:me |mij )?(?:out|off|uit)|uitlog(?:gen)?|afmelden|meld (?:je |u |mij )?af"
    "|abmelden|abmeldung|ausloggen|(?:se |me )?d[eé]connecter|d[eé]connexion|cerrar (?:la )?sesi[oó]n"
    "|desconectar(?:se)?|terminar sess[aã]o|disconnetti(?:ti)?|wyloguj(?: się)?|logg(?:a)? ut|log ud"
    "|kirjaudu ulos|odhl[aá]sit(?: se)?|kijelentkez[eé]s|çıkış yap|выйти|ログアウト|退出登录|登出|로그아웃"
    "|(?:end|destroy|kill) ?session|session ?(?:end|destroy)"
)
_OUT_ALONE = "salir|sair|esci|çıkış|выход|退出"  # also everyday words
_IN = (
    "(?:log|sign) ?(?:in|on)|inlog(?:gen)?|aanmelden|anmelden|einloggen|connexion|se connecter"
    "|iniciar sesi[oó]n|accedi|zaloguj|logg(?:a)? inn?|log ind"
)
_CHANGE = (
    "delete|remove|trash|destroy|unsubscribe|deactivate|revoke|unpublish|unapprove|unwatch|unfollow"
    "|verwijder(?:en)?|uitschrijven|opzeggen|l[oö]e?schen|entfernen|abbestellen|supprimer"
    "|(?:se )?d[eé]sabonner|eliminar|borrar|elimina"
)
_CHANGE_WITH_TOKEN = (
    "add|approve|activate|ban|block|cancel|clear|confirm|del|disable|enable|flag|follow|hide|join|leave|like"
    "|lock|mark|move|publish|purge|reset|restore|revert|rollback|save|send|spam|subscribe|toggle|update|vote|watch"
)
_OUT_IN_ADDRESS = re.compile(rf"(?:\w+ ){{0,2}}(?:user|do)?(?:{_OUT})(?: \w+)?|{_OUT_ALONE}")
_OUT_IN_TEXT = re.compile(rf"(?:\w+ )?(?:{_OUT})(?: \w+){{0,3}}|(?:\w+ ){{2}}(?:{_OUT})|{_OUT_ALONE}")
_IN_PHRASE = re.compile(rf"(?:\w+ )?(?:user)?(?:{_IN})(?: \w+)?|sso")
_CHANGE_PHRASE = re.compile(rf"(?:\w+ )?(?:{_CHANGE})|(?:{_CHANGE})(?: \w+)?|(?:delete|remove)[a-ce-z]\w+")
_ANY_CHANGE = re.compile(rf"\b(?:{_CHANGE}|{_CHANGE_WITH_TOKEN})\b")
_COMMAND_TO_CHANGE = re.compile(rf"\b(?:{_CHANGE})\b|^(?:save|send|mark|publish|vote|put|patch)\b")
_NONCE = re.compile("nonce|[cx]srf|sesskey|sectok|form_?key|authenticity|security_?token|verification_?token")
_TOKEN = re.compile("token|hash|key|sig")  # which a signed download has too
_ADMINISTRATION = re.compile(r"/wp-admin(?:/|$)|^/(?:admin|administrator|typo3)(?:/|$)")
_COMMAND = re.compile(  # a field that says what to do, in a form, a multipart form or JSON
    r"""(?:^|[&"])_?(?:action|do|op|operation|cmd|command|task|method)(?:=|"\s*:\s*"|"\r\n\r\n)([^&"\r]{1,80})"""
)
_MUTATION = re.compile(r'"query"\s*:\s*"(?:\s|\\[nrt])*mutation\b')  # GraphQL's
_EDITOR = re.compile(r"[?&](?:do|(?:ve)?action|op|task)=(?:\w+\.)?edit(?:&|$)|^[^?]+/edit/?(?:\?|$)")
_FILE = re.compile(r"\.(?:css|m?js|png|gif|jpe?g|svg|webp|avif|ico|woff2?|ttf|pdf)$", re.IGNORECASE)
_SCRIPT = re.compile(r"\.(?:php\d?|aspx?|ashx|jsp|cfm|cgi|pl|do|action|html?)$")


def harm_of(url: str, text: str = "", is_page: bool = True) -> str:
    """The reason why a visitor who is logged in must not follow this link, or ""."""
    path, _, query = target_of(url).partition("?")
    if _FILE.search(path):  # such as the icon of a logout link
        return ""
    if is_logout(url, text):
        return LOGOUT
    phrases, names = _phrases(url), " ".join(name.lower() for name, _ in parse_qsl(query))
    is_change = any(map(_CHANGE_PHRASE.fullmatch, phrases)) or bool(
        query and _CHANGE_PHRASE.fullmatch(_words(text))
    )
    if _NONCE.search(names) or _TOKEN.search(names):
        is_change |= any(map(_ANY_CHANGE.search, [*phrases, _words(text)]))
    # A page's scripts also use nonces, and the administration's address, to read.
    is_change |= is_page and bool(_NONCE.search(names) or is_administration(url))
    is_change |= is_page and bool(_EDITOR.search(target_of(url)))  # opening it locks the article
    return ACTION if is_change else ""


def harm_in(body: bytes) -> str:
    """The same for what a script posts. Scripts also read by POST, so only a command counts."""
    text = body.decode("latin-1")
    commands = [_phrase(unquote(command)) for command in _COMMAND.findall(text)]
    if any(map(_OUT_IN_ADDRESS.fullmatch, commands)):
        return LOGOUT
    return ACTION if _MUTATION.search(text) or any(map(_COMMAND_TO_CHANGE.search, commands)) else ""


def is_administration(url: str) -> bool:
    """Merely opening a page there may make a draft, or lock an article."""
    return bool(_ADMINISTRATION.search(target_of(url).partition("?")[0]))


def is_detour(url: str, target: str) -> bool:
    """Whether a redirect tells its target where the visitor wanted to go, as one to a login does."""
    wanted = {unquote(each) for each in (url, target_of(url), target_of(url).partition("?")[0])}
    query = parse_qsl(target.partition("?")[2])
    return any(unquote(value) in wanted or name in ("SAMLRequest", "redirect_uri") for name, value in query)


def is_logout(url: str, text: str = "") -> bool:
    return bool(_OUT_IN_TEXT.fullmatch(_words(text))) or any(map(_OUT_IN_ADDRESS.fullmatch, _phrases(url)))


def is_login(url: str, text: str = "") -> bool:
    return any(map(_IN_PHRASE.fullmatch, [_words(text), *_phrases(url)]))


def _phrases(url: str) -> list[str]:
    """The parts of an address, as words. An article's title is a long phrase, and a command a short one."""
    path, _, query = target_of(url)[:2000].partition("?")
    parts = unquote(path).split("/")
    for name, value in parse_qsl(query, keep_blank_values=True):
        is_address = "://" in value or (value.startswith("/") and re.search("re[dft]|next|dest", name))
        parts += [name] if is_address else [name, *value.split("/")]  # where to go afterwards says nothing
    return [_phrase(_SCRIPT.sub("", part)) for part in parts if part]


def _phrase(name: str) -> str:
    return _words(re.sub("(?<=[a-z])(?=[A-Z])", " ", name))


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text[:200].lower()))
