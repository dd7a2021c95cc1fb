import pytest

from tabletrail.graph.forms.offers import EMPTY_SEARCH, SCRIPTED_CHOICE, UNSENT_FORM
from tabletrail.runs.options import RunOptions
from tests.support.forms import Offered, posted, ships

BOXES = '<input name="who"><input name="where">'


def select(name, *options, more=""):
    listed = "".join(f"<option {each}" if ">" in each else f"<option>{each}" for each in options)
    return f'<select name="{name}" {more}>{listed}</select>'


YEARS = select("year", "2023", "selected>2024", "2025")


@pytest.mark.parametrize(
    "button",
    [
        '<input type="submit" name="b" value="Suchen">',
        '<input type="submit" name="c" value="Clear"><input type="submit" name="b" value=" 検　索 ">',
        '<input type="submit" name="btnSearch" value="Bilatu">',
        """<a href="javascript:__doPostBack('b','')">Rechercher</a>""",
    ],
)
def test_a_search_form_is_sent_blank(button):
    offered = Offered(posted(BOXES, select("port", 'value="">All', "Alby", "Bray"), button))
    [sent] = offered.sent("part")
    assert (offered.keys("part"), sent["who"], sent["port"], "c" in sent) == (["search=1"], "", "", False)


@pytest.mark.parametrize(
    "form",
    [
        posted(BOXES, "<button>Register</button>"),
        posted(BOXES, "<button>Submit</button>"),
        posted(BOXES, "<textarea></textarea><button>Search</button>"),
        posted('<input name="who"><input type="password"><button>Search</button>'),
        posted('<input type="email" name="e"><button>OK</button>'),
        '<header><form action="/find"><input name="q"><button>Search</button></form></header>',
    ],
)
def test_other_forms_are_left_alone(form):
    assert Offered(form).keys("part") == []


def test_the_user_is_told_of_a_form_that_was_left_or_gave_nothing():
    assert Offered(posted(BOXES, "<button>Submit</button>")).outline.notices == [UNSENT_FORM]
    assert Offered(posted(BOXES, "<button>Search</button>"), selection="search=1").outline.notices == [EMPTY_SEARCH]


def test_where_a_blank_search_gives_nothing_each_option_is_tried():
    form = posted(select("port", 'value="">-- Choose --', "Alby", "Bray"), "<button>Search</button>")
    assert Offered(form, selection="search=1").sent("part") == [{"port": "Alby"}, {"port": "Bray"}]


@pytest.mark.parametrize(
    ("form", "sent"),
    [
        (f"<form>{YEARS}<button>Erakutsi</button></form>", ["?year=2023", "?year=2025"]),
        (posted(YEARS, "<button>OK</button>"), [{"year": "2023"}, {"year": "2025"}]),
        (
            posted(YEARS.replace(" >", """ onchange="setTimeout('__doPostBack(\\'year\\',\\'\\')', 0)">""", 1)),
            [{"year": year, "__EVENTTARGET": "year", "__EVENTARGUMENT": ""} for year in ("2023", "2025")],
        ),
        (
            '<form><input type="radio" name="year" value="2023"><input type="radio" name="year" value="2024" checked>'
            '<input type="radio" name="year" value="2025"><button>Show</button></form>',
            ["?year=2023", "?year=2025"],
        ),
        (YEARS.replace(" >", ' hx-get="/part">', 1), ["/part?year=2023", "/part?year=2025"]),
        (YEARS.replace(" >", """ onchange="location='?y='+this.value">""", 1), ["?y=2023", "?y=2025"]),
    ],
)
def test_each_option_of_a_dividing_drop_down_is_taken_and_becomes_a_column(form, sent):
    offered = Offered(form, ships())
    assert offered.sent("part") == sent
    assert (offered.tables[0].headers[-1], offered.tables[0].rows[0][-1]) == ("year", "2024")
    assert Offered(ships(), selection="by:year=2023&page=2").tables[0].rows[0][-1] == "2023"


def test_periods_that_only_a_script_can_choose_make_the_list_incomplete():
    assert Offered(YEARS, ships()).outline.missing == [SCRIPTED_CHOICE]


def test_each_combination_of_two_drop_downs_is_reached_once():
    def form(year, sea):
        options = [[f"selected>{each}" if each in (year, sea) else each for each in all_] for all_ in (years, seas)]
        return f"<form>{select('year', *options[0])}{select('sea', *options[1])}<button>Go</button></form>"

    years, seas = ["2023", "2024", "2025"], ["North", "Irish"]
    waiting, reached = [""], []
    for selection in waiting:
        chosen = dict(pair.removeprefix("by%3A").split("=") for pair in selection.split("&") if pair)
        offered = Offered(form(chosen.get("year", "2024"), chosen.get("sea", "North")), ships(), selection=selection)
        reached.append(tuple(offered.tables[0].rows[0][-2:]))
        waiting += offered.keys("part")
    assert sorted(reached) == sorted((year, sea) for year in years for sea in seas)


@pytest.mark.parametrize(
    "drop_down",
    [
        select("sort", "Newest", "Oldest"),
        select("c", "Efter namn", "Efter ort"),
        select("o", "Ship", "Port", "Tonnes"),
        select("n", "10", "25", "50"),
        select("lang", "English", "Deutsch"),
        select("kind", 'value="0">Alle Arten', "Tug", "Ferry"),
        select("where", "Alby", "Bray", "Cove"),
        select("from", "2023", "2024") + select("to", "2023", "2024"),
    ],
)
def test_other_drop_downs_do_not_divide_the_list(drop_down):
    offered = Offered(f"<form>{drop_down}<button>Go</button></form>", ships())
    assert (offered.keys("part"), offered.tables[0].headers) == ([], ["Ship", "Port", "Tonnes"])


def test_a_site_file_gives_values_by_name_or_label():
    ports = select("c$port", 'value="1">Alby', 'value="2">Bray')
    form = posted(f'<label>Owner <input name="who"></label>{ports}<button name="b">Aurrera</button>')
    offered = Offered(form, ships(), form={"values": {"Owner": ["a"], "port": ["Alby", "2"]}})
    assert offered.sent("part") == [{"who": "a", "c$port": port, "b": ""} for port in "12"]
    assert offered.tables == []
    [reason] = Offered(form, form={"values": {"ownr": ["a"]}}).outline.missing
    assert reason == "[form] was not sent: the form has no field 'ownr'; it has Owner, port"


def test_the_search_box_beside_an_article_is_not_sent():
    box = '<form action="/find"><input name="q"><button>Search</button></form>'
    assert Offered(box, f"<p>{'A long story. ' * 200}</p>").keys("part") == []
    assert Offered(box).keys("part") == ["search=1"]


def test_a_site_file_may_give_years_as_numbers(tmp_path):
    (file := tmp_path / "site.toml").write_text("[form.values]\nyear = [2023, 2024]\nwho = 'a'")
    assert RunOptions(site_file=file).settings().form.values == {"year": ["2023", "2024"], "who": ["a"]}
