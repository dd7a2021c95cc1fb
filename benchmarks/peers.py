"""What a skilled user writes for the library site, with Scrapy tuned.

`python -m benchmarks.peers load URL DB` crawls it with `read_html` and loads it with one `to_sql` a table.
`python -m benchmarks.peers request FILE` only sends a conditional request for each URL in a file.
"""

import gc
import io
import sys
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Any

import scrapy
from scrapy.crawler import AsyncCrawlerProcess

SETTINGS = {
    "CONCURRENT_ITEMS": 1,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 16,
    "DOWNLOAD_DELAY": 0,
    "LOG_LEVEL": "ERROR",
    "REMOTE_CONTROL_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
}


def run(spider: type[scrapy.Spider], **arguments: Any) -> None:
    gc.set_threshold(100_000)
    process = AsyncCrawlerProcess(SETTINGS)
    process.crawl(spider, name="peer", **arguments)
    process.start()


def load(url: str, db: str) -> None:
    import pandas
    import sqlalchemy

    frames = defaultdict(list)

    class Books(scrapy.Spider):
        def parse(self, response: Any, names: tuple[str, ...] = ("books",)) -> Iterator[scrapy.Request]:
            for name, frame in zip(names, pandas.read_html(io.StringIO(response.text)), strict=True):
                frames[name].append(frame.assign(url=response.url))
            if names == ("books",):
                yield from response.follow_all(css="a[rel=next]")
                yield from response.follow_all(css="td:first-child a", cb_kwargs={"names": ("details", "loans")})
                yield from response.follow_all(css="td:nth-child(2) a", cb_kwargs={"names": ("publishers",)})

    run(Books, start_urls=[url])
    engine = sqlalchemy.create_engine(db.replace("postgresql:", "postgresql+psycopg:"))
    for name, parts in frames.items():
        pandas.concat(parts).rename(columns=str).to_sql(name, engine, index=False, if_exists="replace")


def request(file: str) -> None:
    class Requests(scrapy.Spider):
        handle_httpstatus_list = (304,)

        async def start(self) -> AsyncIterator[scrapy.Request]:
            for url in Path(file).read_text().split():
                yield scrapy.Request(url, headers={"If-None-Match": '"1"'})

        def parse(self, response: Any) -> None:
            assert response.status == 304

    run(Requests)


if __name__ == "__main__":
    {"load": load, "request": request}[sys.argv[1]](*sys.argv[2:])
