"""The web that the stored crawls were made on, their commands, and how they are packed.

Every release's files depend on the web and the commands, so leave those as they are.
"""

import json
import shutil
import tarfile

from support.sites import image, prose, text
from support.web import links, redirect, response

HOSTS = ("a.nl", "www.b.nl", "c.nl")
SEEDS = [f"http://{host}/" for host in HOSTS[:2]] + ["http://c.nl/0"]
PAGES = 5
RETRIED = "a.nl/flaky"  # failed before the stop, and waits for its next try
HELD = "a.nl/private"  # by robots.txt
EXCLUDED = "www.b.nl/4"  # with `archiver control`, after the stop
STOPPED = {
    "sqlite": {"spider": "seeds_deep"},
    "redis": {"spider": "nl_broad", "DEPTH_LIMIT": 9},
    "focused": {"spider": "focused", "keywords": "heron"},
}
FOLDER = "/FOLDER"  # stands for the job's folder in the packed JSON


def page(host, number):
    children = [f"/{child}" for child in (number * 2 + 1, number * 2 + 2) if child < PAGES]
    body = links("/", "/moved", *children) + image("/logo.png") + "<p>heron" + prose(f"{host}/{number}")
    whole, unchanged = response(body, headers={"ETag": '"1"'}), response("", 304, headers={"ETag": '"1"'})
    return lambda visit: unchanged if visit.header("if-none-match") else whole


def web():
    routes = {f"{host}/{number}": page(host, number) for host in HOSTS for number in range(PAGES)}
    for host in HOSTS:
        routes[f"{host}/"] = links("/0") + "<p>heron" + prose(host)
        routes[f"{host}/moved"] = redirect("/0")
        routes[f"{host}/logo.png"] = response(b"\x89PNG", mime="image/png")
    routes["a.nl/"] += image("/flaky") + links("/private", "http://c.nl/")
    routes["a.nl/robots.txt"] = text("User-agent: *\nDisallow: /private")
    return routes | {RETRIED: prose(RETRIED)}


def pack(folder, path):
    def without_owner(member):
        member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
        return member

    _replace_in_json(folder, str(folder.resolve()), FOLDER)
    with tarfile.open(path, "w:xz") as archive:
        archive.add(folder / "collection", "collection", filter=without_owner)


def unpack(path, folder):
    shutil.unpack_archive(path, folder, **({"filter": "data"} if hasattr(tarfile, "data_filter") else {}))
    _replace_in_json(folder, FOLDER, str(folder.resolve()))


def _replace_in_json(folder, old, new):
    for path in folder.glob("collection/crawls/*/*.json"):
        path.write_text(path.read_text().replace(old, new))


def save_keys(client, path):
    """All but the bookings at addresses, which expire in seconds."""
    read = {
        "string": client.get,
        "hash": client.hgetall,
        "set": lambda key: sorted(client.smembers(key)),
        "zset": lambda key: dict(client.zrange(key, 0, -1, withscores=True)),
    }
    kinds = {key: client.type(key) for key in client.scan_iter() if client.ttl(key) == -1}
    keys = {key: {kind: read[kind](key)} for key, kind in kinds.items()}
    path.write_text(json.dumps(keys, indent=1, sort_keys=True) + "\n")


def load_keys(client, path):
    write = {
        "string": client.set,
        "hash": lambda key, fields: client.hset(key, mapping=fields),
        "set": lambda key, members: client.sadd(key, *members),
        "zset": client.zadd,
    }
    for key, stored in json.loads(path.read_text()).items():
        [(kind, value)] = stored.items()
        write[kind](key, value)
