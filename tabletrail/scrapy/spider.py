"""The spider behind `scrapy crawl tabletrail -a url=URL`."""

import asyncio
import sys
from collections.abc import AsyncIterator
from typing import Any

from scrapy import Spider

from tabletrail.cli.commands.crawl import crawl

_OPTION_NAMES = {"site": "name", "site_file": "site"}
_YES = ("1", "true", "yes", "on")


class TabletrailSpider(Spider):
    """Runs `tabletrail crawl`, whose options are its arguments. `site` is the site's name, and `site_file` its file."""

    name = "tabletrail"

    def __init__(self, url: str = "", **options: str) -> None:
        super().__init__()
        self._arguments = [word for name, value in options.items() for word in _as_option(name, value)]
        self._arguments += ["--", url] if url else []
        self.exit_status = 1

    async def start(self) -> AsyncIterator[Any]:
        process = await asyncio.create_subprocess_exec(sys.executable, "-m", "tabletrail", "crawl", *self._arguments)
        try:
            self.exit_status = await process.wait()
        finally:
            if process.returncode is None:  # Scrapy was stopped. The next crawl goes on from here.
                process.terminate()
        return
        yield  # Scrapy wants a generator.


def _as_option(name: str, value: str) -> list[str]:
    option = "--" + _OPTION_NAMES.get(name, name).replace("_", "-")
    for known in crawl.params:
        if option in known.opts and getattr(known, "is_flag", False):
            return [option] if value.lower() in _YES else known.secondary_opts
    return [f"{option}={value}"]
