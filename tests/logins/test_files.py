import pytest

from archiver.errors import ArchiverError
from archiver.logins.login import read_logins

SITE = '[[login]]\nsite = "https://www.a.nl/"\n'
WHO = 'username = "kb"\npassword = "zzgeheim"\n'
COOKIES = (
    "# Netscape HTTP Cookie File\n\n"
    "#HttpOnly_.a.nl\tTRUE\t/\tTRUE\t0\tsid\tzz=1 2\n"
    "www.a.nl\tFALSE\t/leden\tFALSE\t4102444800.5\tempty\t\n"
    "www.a.nl\tFALSE\t/\tFALSE\t\tundated\t1\n"
    "a.nl\tFALSE\t/\tFALSE\t0\tparents\t1\n"
    ".bank.nl\tTRUE\t/\tTRUE\t0\tsid\tzzbank\n"
)


def read(folder, text, cookies=COOKIES):
    (folder / "cookies.txt").write_bytes(cookies.encode())
    (folder / "logins.toml").write_text(text)
    return read_logins([folder / "logins.toml"])


@pytest.mark.parametrize(
    "cookies", [COOKIES, "\ufeff" + COOKIES.replace("\n", "\r\n"), COOKIES.replace("\t", " \t ")]
)
def test_a_browsers_file_gives_only_the_sites_cookies(tmp_path, cookies):
    [login] = read(tmp_path, SITE + 'cookies = "cookies.txt"', cookies)
    assert [(each["name"], each["value"], each["expires"]) for each in login.cookies] == [
        ("sid", "zz=1 2", None),
        ("empty", "", 4102444800),
        ("undated", "1", None),
    ]


def test_a_login_is_for_one_host_port_and_folder(tmp_path):
    [login] = read(tmp_path, f'[[login]]\nsite = "a.nl/leden"\nform = "/in"\n{WHO}')
    assert login.form == "https://a.nl/in" and "zzgeheim" not in repr(login)
    assert login.covers("https://a.nl/leden") and login.covers("https://a.nl/leden/x?y")
    others = [
        "http://a.nl/leden/",
        "https://a.nl:8443/leden/",
        "https://x.a.nl/leden/",
        "https://a.nl/leden2",
    ]
    assert not any(map(login.covers, others))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", r"begin each login with the line \[\[login"),
        (SITE + 'username = "kb"', "login 1: it has no password"),
        (SITE + 'username = "kb"\npasword = "zzgeheim"', "did you mean password"),
        (SITE + WHO + 'zzgeheim = ""', "unknown key"),
        (SITE + 'username = "kb"\npassword = 1234', "put the password between quotes"),
        (SITE + 'username = "kb"\npassword = zzgeheim', "line 4"),
        (SITE + 'username = "kb"\npassword = "zzgeheim\\new"', "single quotes"),
        (SITE + "[zzgeheim]\n[zzgeheim]", "line 4"),
        (SITE + WHO + 'form = "http://www.a.nl/in"', "and https if the site has"),
        (SITE + WHO + 'form = "https://sso.nl/in"', "the site's host and port"),
        (f'[[login]]\nsite = "https://kb:zzgeheim@a.nl/"\n{WHO}', "their own lines"),
        ((SITE + WHO) * 2, "login 2: an earlier login has the same site"),
        (SITE + 'cookies = "lost.txt"', "cannot read .*lost.txt"),
        (SITE + 'cookies = "logins.toml"', "line 1 .* Netscape format"),
        ('[[login]]\nsite = "b.nl"\ncookies = "cookies.txt"', "has no cookie for b.nl"),
    ],
)
def test_an_error_names_its_cause_and_no_secret(tmp_path, text, cause):
    with pytest.raises(ArchiverError, match=cause) as error:
        read(tmp_path, text)
    assert "zzgeheim" not in str(error.value).replace(str(tmp_path), "")
