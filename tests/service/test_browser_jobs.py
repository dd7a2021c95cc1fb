"""What jobs and pages say when things go wrong, and what is left when something is removed, in real Chromium."""

import socket

from playwright.sync_api import expect

from tests.service.support import SHIPS, fleet, follow, hanging, paste, press, tab, until
from tests.support import html
from tests.support.browser import needs_chromium
from tests.support.site import Response

pytestmark = needs_chromium


def figure(page, label):
    return page.locator(".figures div", has=page.get_by_text(label, exact=True)).locator("dd")


def test_an_incomplete_run_and_its_failing_webhook_show_and_go_with_their_site(page, service, serve, hook):
    site, hook.status = serve(fleet(SHIPS[:3])), 500
    service.crawl("ailing", site.url("/"))
    page.goto(service.url("/sites/ailing/schedule"))
    page.get_by_label("Webhook").fill(hook.url)
    page.get_by_label("Every", exact=False).first.fill("often")
    press(page, "Save the schedule")
    expect(page.get_by_role("alert")).to_contain_text("not an interval")
    expect(page.get_by_label("Webhook")).to_have_value(hook.url)
    page.get_by_label("Every", exact=False).first.fill("1 week")
    press(page, "Save the schedule")

    site.pages["/ship/1"] = Response("No", 403)
    tab(page, "Overview")
    page.get_by_role("button", name="Recrawl").dblclick()
    expect(page.locator(".status .state")).to_have_text("incomplete")
    expect(page.get_by_role("button", name="Try the failed pages again")).to_be_visible()
    until(lambda: hook.messages)
    assert "--" not in str(hook.messages) + page.locator("main").inner_text()

    follow(page, "Open ailing")
    tab(page, "Schedule")
    until(lambda: page.reload() and page.get_by_text("answered HTTP 500. It will be tried again.").count())
    press(page, "Turn it off")
    follow(page, "Activity")
    expect(page.get_by_role("row").filter(has_text="ailing").locator(".state")).to_have_text(
        ["cancelled", "incomplete", "done"]
    )

    page.goto(service.url("/sites/ailing"))
    page.get_by_text("Remove this site").click()
    page.get_by_label("to confirm").fill("ailing")
    press(page, "Remove")
    follow(page, "Activity")
    expect(page.get_by_role("heading", level=1)).to_have_text("Activity")
    expect(page.locator("main")).not_to_contain_text("ailing")


def test_a_lower_depth_and_the_most_pages_last_until_the_removals_are_accepted(page, service, serve):
    site = serve(fleet(SHIPS[:3]))
    service.crawl("shallow", site.url("/"))
    page.goto(service.url("/sites/shallow/settings"))
    page.get_by_label("Links deep").fill("0")
    page.get_by_label("Most pages").fill("50")
    press(page, "Show the effect")
    press(page, "Apply and recrawl")
    expect(page.locator(".status .state")).to_have_text("incomplete")
    site.requests.clear()
    press(page, "Recrawl, and accept the removals")
    expect(page.get_by_role("row", name="voyages 0 9 removed")).to_be_visible()
    assert site.paths == ["/"]
    follow(page, "Changes")
    follow(page, "2024-02-11")
    expect(page.locator(".notice")).to_contain_text("was removed")
    tab(page, "Settings")
    expect(page.get_by_label("Links deep")).to_have_value("0")
    expect(page.get_by_label("Most pages")).to_have_value("50")


def test_counts_go_on_after_a_resume(page, service, serve):
    site = serve(fleet())
    with hanging(site, "/ship/5"):
        job = service.post("/api/sites", name="resumed", start=[site.url("/")], delay=0).json()
        page.goto(service.url(f"/jobs/{job['id']}"))
        expect(figure(page, "Pages")).to_have_text("6")
        press(page, "Pause")
        press(page, "Resume")
        until(lambda: site.paths.count("/ship/5") == 2)
        page.reload()
        assert figure(page, "Pages").inner_text() == "6"
    expect(page.locator(".status .state")).to_have_text("done")
    expect(page.locator(".figures dd")).to_have_text(["7", "0", "7", "24", "0"])


def test_each_failure_has_its_remedy_and_a_hanging_plan_is_cancelled(page, service, serve):
    site = serve({"/": html.page("Nothing", "<p>No rows yet.</p>"), "/closed": Response("No", 403)})
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))  # It is held and never listens, so a connection is refused.
        remedies = {
            f"http://127.0.0.1:{deaf.getsockname()[1]}/": "Check the address and its port",
            site.url("/closed"): "wants a login",
            site.url("/"): "point at them",
        }
        for url, remedy in remedies.items():
            paste(page, service, url)
            expect(page.get_by_text(remedy)).to_be_visible()
            expect(page.get_by_role("button", name="Try again")).to_be_visible()
            expect(page.locator("main")).not_to_contain_text("--")
    site.requests.clear()
    with hanging(site, "/"):
        press(page, "Try again")
        until(lambda: "/" in site.paths)
        page.get_by_role("button", name="Cancel").dblclick()
        expect(page.locator(".state")).to_have_text("cancelled")


def test_archives_are_loaded_once_their_form_is_right(page, service, archives):
    (archives / "log.html").write_text(fleet()["/"])
    follow(page, "web archives")
    page.get_by_label("Files or folders").fill("log.html")
    page.get_by_label("A name for the corpus").fill("No Good")
    press(page, "Load the archives")
    expect(page.get_by_role("alert")).to_contain_text("No Good")
    expect(page.get_by_label("Files or folders")).to_have_value("log.html")
    assert service.get("/api/jobs", site="No Good").json() == []
    page.get_by_label("A name for the corpus").fill("logs")
    press(page, "Load the archives")
    follow(page, "Open logs")
    expect(figure(page, "Records")).to_have_text("6")
