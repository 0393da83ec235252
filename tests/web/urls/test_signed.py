import pytest

from archiver.web.urls.signed import is_signed


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("X-Amz-Expires=300&X-Amz-Signature=0123456789abcdef", True),
        ("X-Goog-Signature=0123456789abcdef", True),
        ("sv=2022-11-02&se=2030-01-01T10%3A00Z&sig=abc", True),
        ("md5=abc&expires=1900000000", True),
        ("hdnts=st=1900000000~exp=1900000300~hmac=ab", True),
        ("token=eyJhbGciOiJIUzI1NiJ9.eyJleHAiOjF9.abc", True),
        ("e=5&signature=1", False),
        ("expires=never", False),
        ("id=1900000000", False),
    ],
)
def test_links_that_expire_are_known(query, expected):
    assert is_signed(f"http://a.nl/file?{query}") == expected
