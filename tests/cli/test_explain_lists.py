import json

from tests.extract.lists.support import PROSE, each

CARDS = each('<div class="card"><h3><a href="/ship/{n}">{ship}</a></h3><p>{port}</p></div>')
REASON = 'it is in a part of the page that is marked "sidebar"'


def test_explain_says_why_a_list_was_passed_over_and_how_to_name_it(cli, tmp_path):
    (page := tmp_path / "page.html").write_text(f'<p>{PROSE * 9}</p><div class="sidebar">{CARDS}</div>')
    shown = cli("extract", str(page), "--explain").stdout
    assert f'Passed over: {REASON}\n  6 items, from "Arctic Tern"\n  selector: div.sidebar > div.card\n' in shown
    line = json.loads(cli("extract", str(page), "--explain", "--json").stdout)
    assert line["passed_over"] == [{"selector": "div.sidebar > div.card", "items": 6, "reason": REASON}]
