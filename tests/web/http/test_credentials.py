"""Our own secrets are blanked in a request, and nothing else is."""

import pytest

from archiver.web.http.credentials import blank_request

START = b"POST /x HTTP/1.1\r\nHost: a.nl\r\nAccept-Language: nl\r\nReferer: http://a.nl/\xe9\r\n"


@pytest.mark.parametrize(
    ("sent", "stored"),
    [
        (b"Authorization: Basic a2V5", b"Authorization: withheld"),
        (b"proxy-authorization: Bearer k", b"proxy-authorization: withheld"),
        (b"Ocp-Apim-Subscription-Key: k", b"Ocp-Apim-Subscription-Key: withheld"),
        (b"Cookie: ours=k=1; theirs=2; bare", b"Cookie: ours=withheld; theirs=2; withheld"),
    ],
)
def test_a_header_is_blanked_and_named(sent, stored):
    request, names = blank_request(START + sent + b"\r\n\r\n", {"ours", "bare"})
    assert (request, names) == (START + stored + b"\r\n\r\n", [sent.partition(b":")[0].decode()])


@pytest.mark.parametrize(
    ("body", "name"),
    [
        (b"user=an&password=geheim&go=1", "password"),
        (b"user%5Bpass%5D=geheim", "user%5Bpass%5D"),
        (b"wpPassword=geheim", "wpPassword"),
        (b'{"user": "an", "api_key": "geheim"}', "api_key"),
        (b'--b\r\nContent-Disposition: form-data; name="pwd"\r\n\r\ngeheim\r\n--b--', "pwd"),
    ],
)
def test_a_password_in_a_body_is_blanked_at_its_length(body, name):
    request = START + b"\r\n" + body
    assert blank_request(request, ()) == (request.replace(b"geheim", b"******"), [name])


def test_other_requests_stay_as_they_were_sent():
    request = START + b'Cookie: theirs=2\r\nIf-None-Match: "1"\r\n\r\nq=password&passengers=2'
    assert blank_request(request, {"ours"}) == (request, [])
