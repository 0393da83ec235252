"""Real libraries from npm. Those for consent say what they recorded."""

import json

import pytest

pytestmark = pytest.mark.slow

PAGE = "<body><main><p>" + "Het water staat hoog in de polder. " * 50 + "</p></main>"
TALL = "<div style=height:1500px></div>"


def using(*paths):
    style, script = "<link rel=stylesheet href=/npm/{}>", "<script src=/npm/{}></script>"
    return "".join((style if path.endswith(".css") else script).format(path) for path in paths)


def vanilla(can_refuse):
    first = {"description": "We use cookies.", "acceptAllBtn": "Accept all", "showPreferencesBtn": "Manage"}
    second = {"acceptAllBtn": "Accept all", "savePreferencesBtn": "Accept current selection"}
    second["sections"] = [{"title": name, "linkedCategory": name} for name in ("necessary", "ads")]
    first |= {"acceptNecessaryBtn": "Reject all"} if can_refuse else {}
    texts = json.dumps({"consentModal": first, "preferencesModal": second})
    name = "vanilla-cookieconsent/dist/cookieconsent"
    return f"""{using(f"{name}.css", f"{name}.umd.js")}
        <script>CookieConsent.run({{hideFromBots: false, disablePageInteraction: true,
            categories: {{necessary: {{enabled: true, readOnly: true}}, ads: {{enabled: true}}}},
            language: {{default: 'en', translations: {{en: {texts}}}}},
            onConsent: () => tell(CookieConsent.acceptedCategory('ads'))}})</script>"""


def klaro(language, options=""):
    return f"""<script>klaroConfig = {{lang: '{language}', acceptAll: true, {options}
            services: [{{name: 'ads', purposes: ['advertising'], default: true}}, {{name: 'session',
            purposes: ['functional'], required: true}}]}}
        </script>{using("klaro/dist/klaro.js")}<script>
        klaro.getManager().watch({{update: (manager, event) =>
            event == 'saveConsents' && tell(manager.consents.ads)}})</script>"""


def tarteaucitron(language, can_refuse=True):
    return f"""<script>tarteaucitronForceLanguage = '{language}'</script>
        {using("tarteaucitronjs/tarteaucitron.js")}<script>
        tarteaucitron.init({{orientation: 'middle', highPrivacy: true, AcceptAllCta: true,
            DenyAllCta: {json.dumps(can_refuse)}}})
        tarteaucitron.services.ads = {{key: 'ads', type: 'ads', name: 'Ads', needConsent: true,
            cookies: [], js() {{}}}}
        tarteaucitron.job = ['ads']
        let said; addEventListener('click', () => setTimeout(() => {{
            const now = document.cookie.match(/ads=(true|false)/)?.[1];
            if (now != said) tell(said = now) }}, 50), true)</script>"""


def orejime(language, options=""):
    return f"""<script>orejimeConfig = {{privacyPolicyUrl: '/privacy', {options} purposes: [{{id: 'ads',
        title: 'Ads', default: true}}]}}
        </script>{using("orejime/dist/orejime-standard.css", f"orejime/dist/orejime-standard-{language}.js")}
        <script>onload = () => orejime.manager.on('update', (_, all) => tell(all.ads))</script>"""


def osano(kind):
    name = "cookieconsent/build/cookieconsent.min"
    return f"""{using(f"{name}.css", f"{name}.js")}
        <script>cookieconsent.initialise({{type: '{kind}', onStatusChange: (status) =>
            tell(status != 'deny')}})</script>"""


LANGUAGES = ("nl", "en", "de", "fr", "es", "it", "sv", "fi")
CONSENT = {
    "vanilla": vanilla(can_refuse=True),
    "vanilla-settings": vanilla(can_refuse=False),
    "klaro-modal": klaro("en", "mustConsent: true,"),
    "orejime-modal": orejime("en", "forceModal: true,"),
    "tarteaucitron-settings": tarteaucitron("fr", can_refuse=False),
    "cookieconsent-in": osano("opt-in"),
    "cookieconsent-out": osano("opt-out"),
    **{f"klaro-settings-{each}": klaro(each, "hideDeclineAll: true,") for each in LANGUAGES[:4]},
    **{
        f"{make.__name__}-{each}": make(each)
        for make in (klaro, tarteaucitron, orejime)
        for each in LANGUAGES
    },
}


@pytest.mark.parametrize("name", CONSENT)
def test_a_consent_library_records_a_refusal(show, name):
    shown = show(PAGE + CONSENT[name])
    assert shown.told[-1:] == ["false"] and "true" not in shown.told, shown.notes
    assert set(shown.notes) <= {"consent:refused", "consent:necessary", "consent:closed"}


def number(path):
    return int(path.rpartition("/")[2])


def htmx_part(tag):
    def part(path):
        n = number(path)
        return f"<p>Deel {n}</p>{TALL}" + (tag.format(n + 1) if n < 5 else "<img src=/last.png>")

    return using("htmx.org/dist/htmx.min.js") + tag.format(1), part


def infinite_scroll(options):
    return (
        f"""<div id=list>{TALL}</div><button id=more>View more</button>
        {using("infinite-scroll/dist/infinite-scroll.pkgd.min.js")}
        <script>new InfiniteScroll(list, {{
            path() {{ if (this.loadCount < 5) return '/part/' + (this.loadCount + 1) }},
            append: '.post', {options}}})</script>""",
        lambda path: f"<div class=post>{path}{TALL}{'<img src=/last.png>' * (number(path) == 5)}</div>",
    )


SWIPER = using("swiper/swiper-bundle.min.css", "swiper/swiper-bundle.min.js")
BOOTSTRAP = using("bootstrap/dist/css/bootstrap.min.css", "bootstrap/dist/js/bootstrap.bundle.min.js")
LOADS = """<script>document.addEventListener('{}', ({{target}}) =>
        target.id == 'it' && add('<img src=/last.png>'))</script>"""
CONTENT = {
    "infinite-scroll": infinite_scroll(""),
    "infinite-scroll-button": infinite_scroll("button: '#more', scrollThreshold: false"),
    "htmx-revealed": htmx_part("<p hx-get=/part/{} hx-trigger=revealed hx-swap=outerHTML>…</p>"),
    "htmx-button": htmx_part("<button hx-get=/part/{} hx-swap=outerHTML>Load more</button>"),
    "swiper-virtual": (
        f"""{SWIPER}<div class=swiper style=height:300px><div class=swiper-wrapper></div>
            <div class=swiper-button-next></div></div>
        <script>new Swiper('.swiper', {{navigation: {{nextEl: '.swiper-button-next'}},
            virtual: {{slides: [1, 2, 3, 4, 5, 'last'].map((name) =>
            `<img src=/${{name}}.png>`)}}}})</script>""",
        None,
    ),
    "swiper-lazy": (
        f"""{SWIPER}<div class=swiper><div class=swiper-wrapper>{"<div class=swiper-slide>x</div>" * 20}
        <div class=swiper-slide><img loading=lazy src=/last.png></div></div></div><script>
            new Swiper('.swiper')</script>""",
        None,
    ),
    "bootstrap-tab": (
        f"""{BOOTSTRAP}<div class=nav role=tablist>
            <a class="nav-link active" data-bs-toggle=tab href=#a>Een</a>
        <a id=it class=nav-link data-bs-toggle=tab href=#b>Twee</a></div><div class=tab-content>
        <div id=a class="tab-pane fade show active">a</div><div id=b class="tab-pane fade"></div></div>
            {LOADS.format("shown.bs.tab")}""",
        None,
    ),
    "bootstrap-accordion": (
        f"""{BOOTSTRAP}<div id=all>"""
        + "".join(
            f"""<button data-bs-toggle=collapse data-bs-target=#{name} aria-expanded=false>Deel</button>
            <div id={name} class=collapse data-bs-parent=#all>…</div>"""
            for name in ("a", "b", "it")
        )
        + f"</div>{LOADS.format('shown.bs.collapse')}",
        None,
    ),
}


@pytest.mark.parametrize("name", CONTENT)
def test_a_library_loads_its_last_part(show, name):
    markup, part = CONTENT[name]
    shown = show("<body>" + markup, {"/part/": part})
    assert "/last.png" in shown.asked and not any(note.endswith("-limit") for note in shown.notes)


def test_lazysizes_loads_every_image(show):
    images = "".join(f"<img class=lazyload data-src=/{n}.png width=99 height=99>{TALL}" for n in range(12))
    assert {f"/{n}.png" for n in range(12)} <= set(show(using("lazysizes/lazysizes.min.js") + images).asked)
