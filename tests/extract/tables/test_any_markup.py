"""Whatever the markup, and whatever a template's verdict, records are rectangular and their parents exist."""

from typing import get_args

from hypothesis import given, settings
from hypothesis import strategies as st

from tabletrail.extract.model import Verdict
from tabletrail.extract.reader import Reader
from tests.extract.tables.support import MODELS

INNER = "<table><tr><th>Name<th>Rank<tr><td><a href=ari>Ari</a><td>Mate</table>"
TEXTS = ["", "A", "B", "1", "2", "Port", "Port", "Moss,", "of the sea", "Total", "$4", "---", "(in tonnes)", "Show all"]
CELL = st.builds(
    "<{} {}>{}".format,
    st.sampled_from(["td", "td", "td", "th"]),
    st.sampled_from(["", "", "", "", "", "colspan=2", "colspan=4", "rowspan=2", "rowspan=3", "class=child"]),
    st.sampled_from([*TEXTS, "<b>Seats</b>", "<img alt=Petrel>", "&nbsp;&nbsp;Mate", INNER]),
)
ROW = st.builds("{}<tr>{}".format, st.sampled_from(["", "", "<tbody>"]), st.lists(CELL, max_size=4).map("".join))
TABLE = st.builds(
    "<div class={}><table>{}</table></div>".format,
    st.sampled_from(["a", "frozen", "tab-pane"]),
    st.lists(ROW, min_size=1, max_size=6).map("".join),
)
LINE = st.lists(st.sampled_from([*TEXTS, " ", "  ", "|", "\t", "<a href=x>y</a>"]), max_size=6).map(" ".join)
PRE = st.lists(LINE, max_size=7).map(lambda lines: "<pre>{}</pre>".format("\n".join(lines)))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(TABLE | PRE, min_size=1, max_size=3), st.sampled_from(get_args(Verdict)))
def test_records_are_whole(parts, verdict):
    def read(verdicts):
        return Reader(MODELS, frozenset(), verdicts=verdicts).read("".join(parts).encode(), "", "text/html").page

    own = read({})
    for page in own, read({vote.template: verdict for vote in own.votes}):
        for table in page.tables:
            assert {len(row) for row in table.rows} == {len(table.headers)}
            assert all(link.row < len(table.rows) and link.column < len(table.headers) for link in table.links)
            assert all(row < len(table.rows) for row in table.row_anchors.values())
            assert all(row < len(page.tables[table.parent].rows) for row in table.parent_rows)
