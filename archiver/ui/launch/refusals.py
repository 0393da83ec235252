"""Keeps a launch away from the sites whose owners have refused, also if they did so after it was made."""

from pathlib import Path

from django.utils.translation import gettext_noop

from archiver.collection.layout import Collection
from archiver.crawls.control import save_commands
from archiver.crawls.folder import copies_of
from archiver.crawls.kept_lists import kept_exclusions
from archiver.crawls.opt_outs import OptOuts
from archiver.errors import ArchiverError
from archiver.files import write_atomically
from archiver.policies.seed_index import cover_of
from archiver.seeds import Seed, SeedList
from archiver.seeds.writer import write_seeds
from archiver.ui.harvests.models import Harvest, Kind
from archiver.ui.launch.models import Launch
from archiver.ui.launch.overlap import OF_SITES, overlapping
from archiver.ui.launch.queueing import input_file
from archiver.ui.sites.models import Permission, Site

ALL_REFUSED = gettext_noop("The owners of all its sites have refused.")
PATCH_REFUSED = gettext_noop(
    "The owner of %(url)s has refused, so this cannot be patched. Patch the other sites one by one."
)


def honour_refusals(launch: Launch) -> None:
    """Changes the launch's input files. ArchiverError if nothing may be fetched."""
    harvest = launch.harvest
    if harvest.kind == Kind.TRIAL:  # it has a collection of its own, which lacks the real one's opt-outs
        Collection.create(harvest.root).crawl_dir(launch.crawl).mkdir(exist_ok=True)
        save_commands(launch.crawl_folder, OptOuts(harvest.collection.open()).commands_for(launch.crawl))
    if launch.is_patch:
        if refusal := patch_refusal(launch, harvest):
            raise ArchiverError(refusal)
    elif not (refused := _refused(harvest)):
        return
    elif launch.spider == "seeds_deep":
        _leave_out(launch, refused)
    else:  # these crawls find sites by themselves
        _exclude(launch, refused)


def patch_refusal(launch: Launch, harvest: Harvest) -> str:
    if not (refused := _refused(harvest)):
        return ""
    if seed := launch.arguments.get("seed"):
        touched = refused.keys() & {seed}
    elif name := launch.files.get("urls"):
        touched = {url for url, _ in overlapping(list(refused.values()), _seeds(launch.folder / name))}
    else:
        touched = refused.keys() & {
            one.url for copy in copies_of(harvest.folder, "seeds") for one in _seeds(copy)
        }
    return PATCH_REFUSED % {"url": min(touched)} if touched else ""


def _leave_out(launch: Launch, refused: dict[str, Seed]) -> None:
    seeds = _seeds(launch.folder / launch.files["seeds"])
    if not (kept := [seed for seed in seeds if seed.url not in refused]):
        raise ArchiverError(ALL_REFUSED)
    if len(kept) < len(seeds):
        write_seeds(kept, input_file(launch, "seeds"))


def _refused(harvest: Harvest) -> dict[str, Seed]:
    """A chosen site has a permission of its own. For one that a crawl finds, a refusal anywhere counts."""
    sites = harvest.collection.sites.all() if harvest.kind in OF_SITES else Site.objects.all()
    return {site.url: site.seed() for site in sites.filter(permission=Permission.REFUSED)}


def _exclude(launch: Launch, refused: dict[str, Seed]) -> None:
    own = launch.files.get("exclusions")
    listed = launch.arguments.get("exclusions") or (own and launch.folder / own)
    kept = kept_exclusions(Path(listed)) if listed else ()
    covers = (cover_of(site.url, site.scope or "prefix") for site in refused.values())
    patterns = dict.fromkeys([*kept, *sorted(covers)])
    write_atomically(input_file(launch, "exclusions", ".txt"), "".join(f"{text}\n" for text in patterns))


def _seeds(path: Path) -> list[Seed]:
    return [item for item in SeedList(path) if isinstance(item, Seed)]
