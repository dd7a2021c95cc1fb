"""What pages and webhooks make of the library's messages."""

import pytest

from tabletrail.graph.links.scripted import NEEDS_SCRIPTS
from tabletrail.service.advice import remedy, without_commands


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        (
            "No list on http://a.test/x--y.\nTo see why: tabletrail extract --explain x",
            "No list on http://a.test/x--y.",
        ),
        ("2 failed. Run with --retry-failed, or with --accept-removals. Rows stay.", "2 failed. Rows stay."),
        ("They go if the next crawl agrees, or now with --some-new-flag.", "They go if the next crawl agrees."),
        (f"{NEEDS_SCRIPTS} (http://a.test/)", "a page needs scripts to show its rows (http://a.test/)"),
        ("3 pages are left. Run the same command to go on.", "3 pages are left."),
        (
            "So tabletrail did not make it. Choose another --name.",
            "So tabletrail did not make it.",
        ),
    ],
)
def test_messages_lose_only_their_advice_for_a_terminal(message, shown):
    assert without_commands(message) == shown


def test_a_remedy_goes_by_the_reason_and_not_by_the_address():
    assert "login" in remedy("Could not read http://a.test/404: HTTP 403.")
    assert "port" in remedy("Could not read http://a.test:403/: cannot connect to a.test:403 (refused).")
