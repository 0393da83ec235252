import pytest

from archiver.web.pages.choices import is_choice, is_switch


@pytest.mark.parametrize(
    "cookie",
    [
        "lang=en",
        "hc=1",
        "view=desktop",
        "session_language=en",
        ".AspNetCore.Culture=c%3Den",
        "page=2",
        "cur=EUR",
    ],
)
def test_a_choice(cookie):
    assert is_choice(*cookie.split("="))


@pytest.mark.parametrize(
    "cookie",
    ["sid=1", "PHPSESSID=a", "x=9f86d081884c", "cookies=accepted", "age_ok=1", "fingerprint=0a1b2c3d4e"],
)
def test_no_choice(cookie):
    assert not is_choice(*cookie.split("="))


@pytest.mark.parametrize(
    "target",
    ["/taal/en", "/a?b=1&lang=en-GB", "/setlanguage.php?to=en", "/switch-currency/usd/", "/?high_contrast=1"],
)
def test_a_switch(target):
    assert is_switch(f"http://a.nl{target}", "http://a.nl/")


@pytest.mark.parametrize("target", ["/belang", "/taal/spelling-en-stijl", "/language/en/about", "/b?lang=nl"])
def test_no_switch(target):
    assert not is_switch(f"http://a.nl{target}", "http://a.nl/a?x=1&lang=nl")
