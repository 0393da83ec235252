"""Why a URL was not captured. A reason is a cause, optionally followed by ":" and a detail."""

# Skipped: a rule kept it out.
SCOPE = "scope"
EXCLUDED = "excluded"
DEPTH = "depth"
QUOTA = "quota"
TRAP = "trap"
DISALLOWED = "robots"
DROPPED = "dropped"  # by a user's middleware or pipeline
GUESS = "guess"  # only in counts: a guessed URL that was not captured, for any reason
UNRENDERED = "unrendered"  # of a render, whose page is captured
# Failed: it was tried.
NO_SUCH_HOST = "no-such-host"
DNS = "dns"
BLOCKED_ADDRESS = "blocked-address"
CONNECT = "connect"
LOST = "lost"
TIMEOUT = "timeout"
PROXY = "proxy"
BUSY = "busy"
BAD_URL = "bad-url"
ROBOTS_UNREACHABLE = "robots-unreachable"
LOGIN_FAILED = "login-failed"
COOKIES_EXPIRED = "cookies-expired"

# Heritrix's codes, for the crawl log.
STATUS = {
    NO_SUCH_HOST: -1,
    DNS: -1,
    CONNECT: -2,
    PROXY: -2,
    LOST: -3,
    TIMEOUT: -4,
    BAD_URL: -7,
    BUSY: -8,
    ROBOTS_UNREACHABLE: -61,
    LOGIN_FAILED: -62,
    COOKIES_EXPIRED: -62,
    TRAP: -4000,
    DEPTH: -4001,
    SCOPE: -5000,
    EXCLUDED: -5001,
    BLOCKED_ADDRESS: -5001,
    DROPPED: -5001,
    QUOTA: -5003,
    UNRENDERED: -5004,
    DISALLOWED: -9998,
}
RENDERED = 2
RETRIES_SPENT = -8
USER_STATUS = -5001  # for a cause that a user's middleware made up

# What a curator can change by continuing the crawl with other seeds, limits or exclusions.
REVISABLE = frozenset({SCOPE, EXCLUDED, DEPTH, QUOTA, TRAP, DISALLOWED, BLOCKED_ADDRESS})
BY_SEED = frozenset({EXCLUDED, DISALLOWED, QUOTA})  # the rules of another seed may let it in
UNREACHED = frozenset({CONNECT, LOST, TIMEOUT, PROXY, ROBOTS_UNREACHABLE})  # it has an address, and no answer
NETWORK = frozenset({DNS, CONNECT, LOST, TIMEOUT, PROXY})
LOGINS = frozenset({LOGIN_FAILED, COOKIES_EXPIRED})
FAILURES = NETWORK | LOGINS | {NO_SUCH_HOST, BLOCKED_ADDRESS, BUSY, BAD_URL, ROBOTS_UNREACHABLE}
CURABLE = FAILURES - {BAD_URL, BLOCKED_ADDRESS}  # another try may bring it
PROVEN_TRAPS = (f"{TRAP}:marked", f"{TRAP}:session-id")  # no judgement of ours, so nothing is lost
GIVEN_UP = "given-up"  # ends the reason of URLs that were never tried, as their site had stopped answering
LOGOUT = f"{EXCLUDED}:logout-link"
ACTION = f"{EXCLUDED}:action-link"  # it would change something in the name of whoever is logged in
OFF_TOPIC = f"{DROPPED}:off-topic"  # fetched by a focused crawl, and left out of the WARC
PASSED_OVER = f"{UNRENDERED}:passed-over"
NO_BROWSER = f"{UNRENDERED}:no-browser"
RENDER_FAILED = f"{UNRENDERED}:failed"


def cause_of(reason: str) -> str:
    return reason.partition(":")[0]
