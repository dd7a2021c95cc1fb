"""The processes that read a crawl's pages, and what they are told."""

from contextlib import AbstractContextManager
from functools import cache
from hashlib import sha256
from pathlib import Path

import msgspec
from msgspec import Struct

from tabletrail.config.models import table_models
from tabletrail.config.settings import Credentials, Settings
from tabletrail.crawler.pool import Pool, most_workers
from tabletrail.crawler.processes import Inbox, forked
from tabletrail.crawler.taggers import Taggers
from tabletrail.extract.model import Verdict
from tabletrail.extract.urls import absolute
from tabletrail.graph.links.scope import SiteScope, starts_midway
from tabletrail.store.pages.records import Reading

WORKER = "tabletrail.crawler.worker"

Outcome = Reading | str
"""A reading, or why there is none."""


class ReadTask(Struct, array_like=True, gc=False):
    url: str
    content_type: str
    body: bytes
    search: bool
    reply_headers: dict[str, str] = {}
    stylesheets: dict[str, str] = {}
    continued: tuple[str, ...] = ()

    def digest(self) -> bytes:
        """Of all that the site sent for the page."""
        digest = sha256(f"{self.content_type}{self.reply_headers or ''}{self.stylesheets or ''}\n".encode())
        digest.update(self.body)
        return digest.digest()[:16]


class ReaderSetup(Struct):
    settings: Settings
    fingerprint: str
    verdicts: dict[str, Verdict] | None


def fingerprint(settings: Settings, verdicts: dict[str, Verdict] | None = None) -> str:
    """Changes whenever the same body might be read otherwise."""
    taggers = Taggers(settings.taggers).encoded()
    models = [table_models().digest, settings.reef, taggers, sorted((verdicts or {}).items())]
    choices = [settings.scope, settings.links, settings.form, settings.render, settings.finders, settings.lists]
    relevant = msgspec.json.encode([sorted(SiteScope(settings).sites), starts_midway(settings), choices, models])
    return sha256(_reader_digest() + relevant).hexdigest()[:16]


@cache
def _reader_digest() -> bytes:
    """Of the reader's own code and models, so that no release can forget to raise a version number."""
    package = Path(__file__).parent.parent
    files = [*package.glob("extract/**/*.*"), *package.glob("graph/**/*.py"), package / "crawler/reading.py"]
    digest = sha256()
    for file in sorted(files):
        if file.is_file() and "__pycache__" not in file.parts:
            digest.update(file.read_bytes())
    return digest.digest()


class Readers(Pool[ReadTask, Reading]):
    def __init__(self, settings: Settings, inbox: Inbox, *, verdicts: dict[str, Verdict] | None = None) -> None:
        self.fingerprint = fingerprint(settings, verdicts)
        start = [absolute("", url) or "" for url in settings.start]
        # A walk that fetches nothing has a page limit of 0, which workers would refuse to decode and never use.
        without_secrets = msgspec.structs.replace(settings, request=Credentials(), start=start, max_pages=1)
        super().__init__(WORKER, ReaderSetup(without_secrets, self.fingerprint, verdicts), Reading, inbox)


def forked_readers() -> AbstractContextManager[None]:
    """For a caller that has done its importing: the block's first readers are its forks, and so start at once."""
    return forked(WORKER, most_workers())
