"""What a recrawl may leave unasked, what it must ask again, and what a first crawl publishes on its way."""

import itertools

import pytest

import tabletrail
from tabletrail.errors import UsageError
from tabletrail.runs import early
from tests.support.html import details, link, listing, page
from tests.support.site import Response

LISTS = ["/ships", "/ships?page=2", "/ships?page=3"]


def asked(fleet, **options):
    fleet.server.requests.clear()
    report = fleet.crawl(**options).report
    return sorted(fleet.server.paths), report


def test_max_age_reads_lists_and_only_the_details_that_are_due(fleet):
    fleet.crawl()
    fleet.ships[3]["list"]["Tonnage"] = 999
    fleet.ships[3]["details"]["Crew"] = fleet.ships[4]["details"]["Crew"] = 77
    fleet.sql("UPDATE _tabletrail.page SET read_at = read_at - interval '8 days' WHERE url LIKE '%%/ship/7'")
    fleet.sql("UPDATE _tabletrail.page SET read_at = read_at - interval '3 days' WHERE url LIKE '%%/ship/8'")

    paths, report = asked(fleet, max_age="7d")
    assert paths == ["/ship/3", "/ship/7", *LISTS]
    assert (report.complete, report.pages.spared) == (True, 10)
    assert report.pages.oldest == fleet.sql("SELECT read_at FROM _tabletrail.page WHERE url LIKE '%%/ship/8'")[0][0]
    assert fleet.sql("SELECT count(*), count(*) FILTER (WHERE crew = 77) FROM fleet.ship_details") == [(12, 1)]

    assert len(asked(fleet)[0]) == 15, "the option holds for one run"
    with pytest.raises(UsageError, match="not a length of time"):
        fleet.crawl(max_age="7")


def test_max_age_tells_a_detail_pages_next_from_its_own_pager(fleet):
    for n in range(11):
        fleet.overrides[f"/ship/{n}"] = fleet._ship(n) + link(f"/ship/{n + 1}", "Next")
    fleet.overrides["/ship/11"] = fleet._ship(11) + link("/ship/11?page=2", "Next")
    fleet.overrides["/ship/11?page=2"] = fleet._ship(11).replace("Alby", "Cley")
    fleet.crawl()
    assert asked(fleet, max_age="1d")[0] == ["/ship/11", "/ship/11?page=2", *LISTS]


def test_max_age_takes_the_second_look_that_a_held_removal_needs(fleet):
    fleet.crawl()
    fleet.ships[3]["list"]["Tonnage"] = 999
    fleet.overrides["/ship/3"] = page("Skua", details(fleet.ships[3]["details"]))
    assert not fleet.crawl(max_age="7d").report.complete
    paths, report = asked(fleet, max_age="7d")
    assert (paths, report.complete) == (["/ship/3", *LISTS], True)


def test_max_age_goes_by_a_sitemaps_dates(fleet):
    def sitemap(changed):
        entries = (
            f"<url><loc>{fleet.server.url(f'/ship/{n}')}</loc><lastmod>{2020 + (n == changed)}</lastmod></url>"
            for n in range(4)
        )
        fleet.overrides["/ships"] = Response(
            f"<urlset>{''.join(entries)}</urlset>", headers={"Content-Type": "text/xml"}
        )

    sitemap(None)
    fleet.crawl()
    sitemap(2)
    assert asked(fleet, max_age="1w")[0] == ["/ship/2", "/ships"]


def test_a_validator_is_not_trusted_for_ever(fleet):
    def stuck(request):
        is_conditional = "If-None-Match" in request.headers
        return Response(status=304) if is_conditional else Response(fleet._ship(0), headers={"ETag": '"a"'})

    def crew_after(crew, **options):
        fleet.ships[0]["details"]["Crew"] = crew
        return fleet.crawl(**options).query("SELECT crew FROM ship_details WHERE ship_id = 1").column("crew")

    fleet.server.pages["/ship/0"] = stuck
    assert [crew_after(1), crew_after(2), crew_after(3, refetch=True)] == [[1], [1], [3]]
    fleet.sql("UPDATE _tabletrail.page SET body_at = body_at - interval '31 days'")
    assert crew_after(4) == [4]


def test_the_run_after_a_cancelled_recrawl_reads_everything(fleet):
    def cancel(progress):
        if progress.fetched:
            raise KeyboardInterrupt

    fleet.crawl()
    with pytest.raises(KeyboardInterrupt):
        tabletrail.crawl(fleet.url, name="fleet", db=fleet.db, delay=0.1, progress=cancel)
    fleet.ships[0]["list"]["Tonnage"] = 999
    del fleet.ships[1]
    site = fleet.crawl()
    assert site.report.complete
    assert tuple(*site.query("SELECT max(tonnage), count(*) FROM ships")) == (999, 11)


def test_a_crawl_cut_short_long_ago_is_not_called_complete_with_old_pages(fleet):
    fleet.crawl(max_pages=10)
    fleet.sql("UPDATE _tabletrail.page SET checked_at = checked_at - interval '2 days'")
    report = fleet.crawl(max_pages=10).report
    assert (report.pages.cut_short, report.pages.outdated) == (False, 5)
    assert "as an earlier run read them" in report.incomplete[0]


def test_a_long_first_crawl_can_be_queried_early_and_ends_as_if_it_could_not(fleet, monkeypatch):
    monkeypatch.setattr(early, "FIRST_SECONDS", 1e9)
    tabletrail.crawl(fleet.url, name="plain", db=fleet.db, delay=0)
    seen = []

    def watch(progress):
        if fleet.sql("SELECT to_regclass('fleet.ships')")[0][0]:
            seen.append(fleet.sql("SELECT count(*) FROM fleet.ships")[0][0])

    monkeypatch.setattr(early, "FIRST_SECONDS", 0)
    monkeypatch.setattr(early, "_GROWTH", 1)
    site = tabletrail.crawl(fleet.url, name="fleet", db=fleet.db, delay=0.15, progress=watch)
    assert 0 < seen[0] < 12
    assert fleet.dump() == fleet.dump("plain")
    assert site.ddl() == tabletrail.open_site("plain", db=fleet.db).ddl().replace("plain", "fleet")
    assert (fleet.sql("SELECT * FROM fleet._history"), site.report.relations[0].added) == ([], 12)


def test_a_fast_crawl_publishes_early_once_it_has_many_pages(fleet, monkeypatch, caplog):
    monkeypatch.setattr(early, "FIRST_SECONDS", 1e9)
    monkeypatch.setattr(early, "_FIRST_PAGES", 4)
    tabletrail.crawl(fleet.url, name="fleet", db=fleet.db, delay=0.1)
    assert caplog.text.count("can be queried") == 1
    assert fleet.sql("SELECT to_regclass('fleet._origins_pkey') IS NOT NULL") == [(True,)]


def test_what_a_user_builds_on_early_rows_is_kept(fleet, monkeypatch):
    def watch(progress):
        if fleet.sql("SELECT to_regclass('fleet.ships')")[0][0]:
            fleet.sql("CREATE OR REPLACE VIEW public.mine AS SELECT ship FROM fleet.ships")

    monkeypatch.setattr(early, "FIRST_SECONDS", 0)
    monkeypatch.setattr(early, "_GROWTH", 1)
    assert tabletrail.crawl(fleet.url, name="fleet", db=fleet.db, delay=0.1, progress=watch).report.complete
    assert fleet.sql("SELECT count(*) FROM public.mine") == [(12,)]


class MovingList:
    """Five rows a page. `changes` are applied one by one, each just after the first page has been served."""

    def __init__(self, serve, suffix=lambda: ""):
        self.numbers, self.changes, self.suffix = list(range(15)), [], suffix
        self.unseen = []
        """Rows that push the later pages' along, whether those are served before the first page or after it."""
        self.server = serve({"/robots.txt": "", "*": self.answer})

    def answer(self, request):
        if request.path.startswith("/ship?"):
            number = request.path.partition("id=")[2].partition("&")[0]
            return page(f"Ship {number}", listing(["Port", "Cargo"], [["Alby", number], ["Bray", 1]]))
        at = int(request.path.partition("page=")[2].partition("&")[0] or 1)
        listed = self.numbers if at == 1 else self.unseen + self.numbers
        numbers = listed[5 * at - 5 : 5 * at]
        rows = [[link(f"/ship?id={n}{self.suffix()}", f"Ship {n}"), 100 + n] for n in numbers]
        pages = range(1, (len(listed) + 4) // 5 + 1)
        pager = " ".join(link(f"/ships?page={n}{self.suffix()}", n) for n in pages if n != at)
        if at == 1 and self.changes:
            self.numbers = self.changes.pop(0)(self.numbers)
        return page("Ships", listing(["Ship", "Tonnes"], rows), f'<div class="pagination">{pager}</div>')

    def crawl(self, db, **options):
        return tabletrail.crawl(self.server.url("/ships"), name="fleet", db=db, delay=0, **options)


@pytest.mark.parametrize("change", [lambda ships: ships[1:], lambda ships: [50, *ships]], ids=["deleted", "added"])
def test_a_list_that_moves_is_read_again(serve, db, change):
    site = MovingList(serve)
    site.crawl(db, depth=0)
    site.changes = [change]
    crawled = site.crawl(db, depth=0)
    assert crawled.report.complete
    assert sorted(crawled.table("ships").column("tonnes")) == sorted(100 + n for n in site.numbers)


def test_a_list_that_never_holds_still_loses_nothing(serve, db):
    site = MovingList(serve)
    site.crawl(db, depth=0)
    site.changes = [lambda ships, n=n: [n, *ships] for n in range(50, 70)]
    site.unseen = [90, 91]
    crawled = site.crawl(db, depth=0)
    assert "kept moving" in crawled.report.pages.problems[0].reason
    assert set(crawled.table("ships").column("tonnes")) >= set(range(100, 115))


@pytest.mark.parametrize("name", ["sid", "zz"])
def test_a_parameter_with_no_meaning_is_learnt_and_dropped(serve, db, name):
    tokens = itertools.count(0xABCDEF01)
    site = MovingList(serve, lambda: f"&{name}={next(tokens):x}")
    first = site.crawl(db)
    assert first.report.complete
    assert first.table("ships").column("url") == [site.server.url(f"/ship?id={n}") for n in range(15)]

    site.server.requests.clear()
    assert not site.crawl(db).report.changed
    assert len(site.server.paths) == 18


def test_a_token_that_pages_need_is_kept(serve, db):
    site = MovingList(serve, lambda: "&token=abcdef12")
    site.server.pages["*"] = lambda request: (
        site.answer(request) if request.path == "/ships" or "token" in request.path else Response("", 403)
    )
    crawled = site.crawl(db)
    assert (crawled.report.complete, len(crawled.table("ships"))) == (True, 15)
