"""Sites with a login, as routes for a Site."""

import base64
import gzip
import hashlib
import html
import secrets
import zipfile
from urllib.parse import parse_qsl, quote, quote_plus
from urllib.request import parse_http_list, parse_keqv_list

from support.web import links, redirect, response

PASSWORD = "Zzgé heim&42"
PAGES = [f"/p{number}" for number in range(6)]
TOKEN = base64.b64encode(f"kb:{PASSWORD}".encode()).decode()
SPELLINGS = [PASSWORD, html.escape(PASSWORD), quote(PASSWORD), quote_plus(PASSWORD), TOKEN]


def login(site, form="/in", password=PASSWORD):
    lines = ["[[login]]", f'site = "{site}"', 'username = "kb"', f'password = "{password}"']
    return lines + [f'form = "{form}"'] * bool(form)


def members_page(visit):
    return f"<p>Voor leden: {visit.key} {hashlib.sha1(visit.key.encode()).hexdigest()}</p>" + links(*PAGES)


def everything_in(path):
    """The bytes of a file or folder, unpacked."""
    if path.is_dir():
        return b"".join(map(everything_in, path.iterdir()))
    if path.suffix == ".wacz":
        with zipfile.ZipFile(path) as package:
            files = {name: package.read(name) for name in package.namelist()}
    else:
        files = {path.name: path.read_bytes()}
    return b"".join(gzip.decompress(data) if name.endswith(".gz") else data for name, data in files.items())


class Club:
    """Its form's token belongs to a cookie. `outsiders` says what a visitor without a session gets.

    The session ends once at each page of `ends_at`.
    """

    def __init__(
        self, outsiders="redirect", *, ends_at=(), logout=True, action="/in", two_pages=False, extra=""
    ):
        self.outsiders, self.ends_at, self.action, self.two_pages = outsiders, set(ends_at), action, two_pages
        self.extra = '<a href="/x?id=7">Uitloggen</a>' * logout + extra
        self.sessions, self.issued, self.passwords, self.served = set(), [], [], []

    def new_session(self):
        self.issued.append(session := secrets.token_hex(16))
        self.sessions.add(session)
        return session

    def __call__(self, visit):
        cookies = dict(pair.split("=", 1) for pair in (visit.header("cookie") or "").split("; ") if pair)
        if visit.target == "/robots.txt":
            return response("", 404)
        if visit.request.startswith(b"POST /in "):
            return self._posted(dict(parse_qsl(visit.request.partition(b"\r\n\r\n")[2].decode())), cookies)
        if visit.target.startswith("/in"):
            return self._form(asks_password=not self.two_pages)
        if visit.target in self.ends_at:
            self.ends_at.remove(visit.target)
            self.sessions.clear()
        if (session := cookies.get("sid")) not in self.sessions:
            return self._turn_away(visit)
        self.served.append(visit.target)
        echo = f'<input type=hidden value="{html.escape(PASSWORD)}"><!-- {session} -->' * (
            visit.target == "/p1"
        )
        body = gzip.compress((members_page(visit) + self.extra + echo * bool(self.passwords)).encode())
        return response(body, headers=[f"Set-Cookie: sid={session}; Path=/", "Content-Encoding: gzip"])

    def _turn_away(self, visit):
        return {
            "redirect": redirect(f"/in?next={visit.target}", 302),
            "form": self._form(),
            "403": response("Nee", 403),
            "public": response("<p>Voor iedereen</p>" + links("/in", *PAGES)),
        }[self.outsiders]

    def _form(self, asks_password=True, typed=""):
        token = secrets.token_hex(8)
        password = f'<input type=password name=ww value="{html.escape(typed)}">' * asks_password
        return response(
            f'<form action="/zoek"><input name=q></form><form method=post action="{self.action}">'
            f"<input type=hidden name=t value={token}><input name=naam>{password}"
            "<button>Inloggen</button></form>",
            headers=[f"Set-Cookie: form={token}; Path=/"],
        )

    def _posted(self, fields, cookies):
        if "ww" not in fields:
            return self._form()
        self.passwords.append(fields["ww"])
        if (fields["t"], fields["naam"], fields["ww"]) != (cookies.get("form"), "kb", PASSWORD):
            return self._form(typed=fields["ww"])
        return redirect("/", 303, [f"Set-Cookie: sid={self.new_session()}; Path=/; HttpOnly"])


def basic(visit):
    if visit.header("authorization") != f"Basic {TOKEN}":
        return response("Nee", 401, headers=['WWW-Authenticate: Basic realm="leden"'])
    return members_page(visit) + links("http://basic.nl:81/") + '<img src="http://cdn.nl/i.gif">'


class Digest:
    """A nonce is stale after three uses."""

    def __init__(self, algorithm):
        self.algorithm, self.nonce, self.answers = algorithm, "first", []

    def __call__(self, visit):
        sent = parse_keqv_list(parse_http_list((visit.header("authorization") or "").removeprefix("Digest ")))
        is_right = sent and sent["response"] == self._hash(
            self._hash("kb", "a, b", PASSWORD),
            *(sent[name] for name in ("nonce", "nc", "cnonce", "qop")),
            self._hash("GET", visit.target),
        )
        if is_right and sent["nonce"] == self.nonce and int(sent["nc"], 16) <= 3:
            self.answers.append(sent["response"])
            return members_page(visit)
        self.nonce = secrets.token_hex(8)
        challenge = f'realm="a, b", qop="auth-int,auth", nonce="{self.nonce}", algorithm={self.algorithm}'
        return response("Nee", 401, headers=[f"WWW-Authenticate: Digest {challenge}, stale={bool(is_right)}"])

    def _hash(self, *parts):
        return hashlib.new(self.algorithm.replace("-", ""), ":".join(parts).encode()).hexdigest()
