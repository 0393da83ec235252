"""Consent banners of the shapes that are common, and what only looks like one."""

import pytest

ARTICLE = "<main><h1>Het gemaal</h1><p>" + "Het water staat hoog in de polder. " * 50 + "</p></main>"
ASKS = "<p>Wij gebruiken cookies om het bezoek te meten.</p>"
BAR = "position:fixed;left:0;right:0;bottom:0;background:white"
WALL = "position:fixed;inset:0;background:white"
slow = pytest.mark.slow


def buttons(*labels, then="box.remove()"):
    return "".join(f'<button onclick="tell(this.innerText); {then}">{label}</button>' for label in labels)


def banner(*labels, style=BAR, text=ASKS, more=""):
    return f'{ARTICLE}<div id=box style="{style}">{text}{more}{buttons(*labels)}</div>'


BOXES = """<label><input type=checkbox checked disabled>Noodzakelijk</label>
    <label><input type=checkbox checked name=statistiek style=display:none>Statistiek</label>
    <label><input type=checkbox name=reclame>Reclame</label>
    <b role=switch aria-checked=true onclick="this.ariaChecked = this.ariaChecked != 'true'">Sociaal</b>"""
ON = "document.querySelectorAll(':checked:enabled, [aria-checked=true]').length"
SAVES = f"""<button onclick="tell('saved ' + {ON}); box.remove()">Keuze opslaan</button>"""
SETTINGS = f"""<button onclick="setTimeout(() => layer.hidden = false, 300)">Zelf instellen</button>
    <div id=layer hidden>{BOXES}{SAVES}</div>"""

CASES = {
    "refusal": (banner("Alles accepteren", "Instellingen", "Weigeren"), ["Weigeren"], ["refused"]),
    "settings": (banner("Akkoord", "×", more=SETTINGS, style=WALL), ["saved 0"], ["necessary"]),
    "boxes at once": (banner("Alles toestaan", more=BOXES + SAVES), ["saved 0"], ["necessary"]),
    "close": (banner("Akkoord", "Sluiten", style=WALL), ["Sluiten"], ["closed"]),
    "wall": (banner("Weigeren en abonneren", "Akkoord", style=WALL), ["Akkoord"], ["accepted"]),
    "price above the button": (
        banner("Accept", style=WALL, more=f"<div>€ 3 a month {buttons('Reject')}</div>"),
        ["Accept"],
        ["accepted"],
    ),
    "bar that hinders nobody": (banner("Akkoord"), [], []),
    "page that is only a wall": (f"<div id=box>{ASKS}{buttons('Ja')}</div>", ["Ja"], ["accepted"]),
    "backdrop": (
        f'<div style="{WALL}"></div>' + banner("OK"),
        ["OK"],
        ["accepted"],
    ),
    "refusal that fades slowly": (
        banner("Akkoord", style=WALL, more=buttons("Nee", then="setTimeout(() => box.remove(), 700)")),
        ["Nee"],
        ["refused"],
    ),
    "span": (
        banner("Accepter", more="""<span style=cursor:pointer id=no>Continuer sans accepter →</span>
            <script>no.onclick = () => { tell('sans'); box.remove() }</script>"""),
        ["sans"],
        ["refused"],
    ),
    "closed shadow root": (
        f"""{ARTICLE}<div id=box></div><script>box.attachShadow({{mode: 'closed'}}).innerHTML =
            `<div style="{WALL}">{ASKS}{buttons("Accept All", "Deny")}</div>`</script>""",
        ["Deny"],
        ["refused"],
    ),
    "page that breaks its own built-ins": (
        banner("Accept", "Reject")
        + """<p id=visitor><script>
            HTMLElement.prototype.click = RegExp.prototype.test = getComputedStyle = null</script>""",
        ["Reject"],
        ["refused"],
    ),
    "article about cookies": (
        f"""<article><h1>Cookies</h1>{ASKS}<div class=cookie-demo>{ASKS}{buttons('Accept', 'Reject')}
            </div></article>""",
        [],
        [],
    ),
    "invitation": (
        banner("Accept", "Decline", style=WALL, text="Join the group? <a href=/cookies>Cookie policy</a>"),
        [],
        [],
    ),
    "new terms": (banner("I agree", "Decline", style=WALL, text="Our privacy terms have changed."), [], []),
    "what a banner leaves behind": (banner("Cookie-instellingen", text=""), [], []),
    "hidden": (banner("Accept", "Reject", style=BAR + ";translate:0 100%"), [], []),
}  # fmt: skip
QUICK = ("refusal", "settings", "wall", "article about cookies")


@pytest.mark.parametrize("name", [pytest.param(name, marks=() if name in QUICK else slow) for name in CASES])
def test_the_least_consent_is_given(show, name):
    markup, told, notes = CASES[name]
    shown = show(markup)
    assert (shown.told, shown.notes) == (told, [f"consent:{note}" for note in notes])


@slow
@pytest.mark.parametrize(
    ("most", "least"),
    [
        ("Alle cookies accepteren", "Alleen noodzakelijke cookies accepteren"),
        ("Ja, ik ga akkoord", "Nee, liever niet"),
        ("Akkoord", "Niet akkoord"),
        ("Accept and close", "Continue without accepting"),
        ("Allow all cookies", "Use necessary cookies only"),
        ("Yes, I’m happy", "Essential cookies"),
        ("I accept", "I don’t accept"),
        ("Alle akzeptieren", "Nur technisch notwendige"),
        ("Tout accepter", "Tout refuser"),
        ("Aceptar", "Rechazarlas todas"),
        ("Accetta", "Continua senza accettare"),
        ("Godkänn alla", "Endast nödvändiga"),
        ("Zgadzam się", "Nie zgadzam się"),
    ],
)
def test_a_refusal_is_known_by_its_words(show, most, least):
    assert show(banner(most, least, style=WALL)).told == [least]


@slow
def test_settings_in_a_second_frame_of_another_site(show):
    shown = show(
        f"""{ARTICLE}<iframe id=box src=http://cmp.example/first
            style="{WALL};width:100%;height:100%"></iframe>
        <script>onmessage = ({{data}}) =>
            data ? box.src = 'http://cmp.example/second' : box.remove()</script>""",
        {
            "/first": ASKS + buttons("Accept", "Options", then="parent.postMessage(1, '*')"),
            "/second": "<p>Purposes</p>"
            + buttons("Accept all", "Reject all", then="setTimeout(() => parent.postMessage(0, '*'), 100)"),
        },
    )
    assert (shown.told, shown.notes) == (["Options", "Reject all"], ["consent:refused"])


@slow
def test_each_purpose_is_refused_before_saving(show):
    rows = "".join(f"<p>Doel {n} {buttons('Akkoord', 'Niet akkoord', then='')}</p>" for n in range(2))
    layer = f"""<button onclick="box.innerHTML = layer.innerHTML">Meer informatie</button>
        <template id=layer>{ASKS}{rows}{buttons("Opslaan")}</template>"""
    assert show(banner("Akkoord", style=WALL, more=layer)).told == ["Niet akkoord", "Niet akkoord", "Opslaan"]


@slow
def test_a_wall_that_reloads_and_takes_no_refusal_is_accepted(show):
    wall = ASKS + buttons("Weigeren", then="location.reload()")
    wall += buttons("Akkoord", then="document.cookie = 'ja=1'; location.reload()")
    shown = show(f"<body><script>add(document.cookie ? '<a href=/binnen>x</a>' : `{wall}`)</script>")
    assert (shown.notes, "/binnen" in shown.links) == (["consent:refused", "consent:accepted"], True), (
        shown.asked
    )


@pytest.mark.slow
def test_a_banner_that_has_yet_to_fade_in_is_answered(show):
    shown = show("""<p>Polder<div id=b role=dialog style="visibility:hidden;transition:visibility 0s .9s">
        We use cookies. <button onclick="tell('no'); b.remove()">Reject all</button></div>
        <script>onload = () => (b.offsetTop, b.style.visibility = 'visible')</script>""")
    assert shown.told == ["no"]
