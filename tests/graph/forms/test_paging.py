import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from tabletrail.graph.forms.offers import UNFOLLOWED_PAGER, UNKNOWN_BUTTON
from tests.support.forms import Offered, posted, ships

PAGE = '<input type="hidden" name="page" id="pg" value="1">'


def postback(label, target, argument=""):
    return f"""<a href="javascript:__doPostBack('{target}','{argument}')">{label}</a>"""


def event(target, argument=""):
    return {"__EVENTTARGET": target, "__EVENTARGUMENT": argument}


def calling(call, label="2"):
    return f'<div><b>1</b> <a href="#" onclick="{call}; return false">{label}</a></div>'


@pytest.mark.parametrize(
    ("pager", "sent"),
    [
        (f"1 {postback(2, 'g', 'Page$2')} {postback(3, 'g', 'Page$3')}", event("g", "Page$2")),
        (postback("Lehen", "g", "Page$Last") + postback("Aurrera", "g", "Page$Next"), event("g", "Page$Next")),
        (f"<p><b>1</b> {postback(2, 'p$ctl01')} {postback('Weiter', 'p$ctl09')}</p>", event("p$ctl01")),
        (f"<p>{postback('&gt;&gt;', 'p$c2')} {postback('&gt;', 'p$c1')}</p>", event("p$c1")),
        ('<input type="image" name="g$imgNext" src="/i/n.gif">', {"g$imgNext.x": "1", "g$imgNext.y": "1"}),
        ('<input name="q"><input type="image" name="c" alt="&amp;gt;">', {"q": "", "c.x": "1", "c.y": "1"}),
        ('<input type="image" name="c" src="/i/siguiente.gif">', {"c.x": "1", "c.y": "1"}),
        ('<input type="submit" name="go" value="Següent">', {"go": "Següent"}),
        ('<p><button disabled>1</button><button name="p" value="2">2</button></p>', {"p": "2"}),
        (
            """<input type="button" value="Next" onclick="javascript:__doPostBack('g','Page$Next')">""",
            event("g", "Page$Next"),
        ),
        (
            """<a href='javascript:WebForm_DoPostBackWithOptions(new WebForm_PostBackOptions("UpdatePanel1$n", "",
            true, "", "", false, true))'>Next</a>""",
            event("UpdatePanel1$n"),
        ),
        (
            calling("mojarra.jsfcljs(document.getElementById('f'),{'f:j_idt9':'f:j_idt9','p':'2'},'')", "Suivant"),
            {"f:j_idt9": "f:j_idt9", "p": "2"},
        ),
        (
            calling("return myfaces.oam.submitForm('f','f:scroll',null,[['f:scroller','idx2']])"),
            {"f:_idcl": "f:scroll", "f:scroller": "idx2"},
        ),
        (
            """<a id="f:n" href="#" onclick="mojarra.ab(this,event,'action',0,'f:t');return false">Próxima</a>""",
            {"f:n": "f:n"},
        ),
        (
            '<select name="page" onchange="this.form.submit()"><option>1<option>2<option>3</select>',
            {"page": "2"},
        ),
        ('<select name="g$ddlPages"><option>1<option>2<option>3</select>', {"g$ddlPages": "2"}),
        (f"<p><b>1-5</b> | {postback('6-10', 'p$a')} | {postback('11-12', 'p$b')}</p>", event("p$a")),
        (f'{PAGE}<p><b>1</b> <a href="#" data-pageno="2">2</a></p>', {"page": "2"}),
        (f'{PAGE}<a href="javascript:void(0)">Sonraki</a>', {"page": "2"}),
    ],
)
def test_postbacks(pager, sent):
    offered = Offered(posted(ships(), pager))
    assert (offered.keys("pager"), offered.sent("pager")) == (["page=2"], [sent])


@pytest.mark.parametrize(
    ("call", "script"),
    [
        ("goPage(2)", "function goPage(n) { document.forms[0].page.value = n; document.forms[0].submit(); }"),
        (
            "ir('2')",
            "function ir(n){\n var f = document.f\n if (n < 1) n = 1\n f.elements['page'].value = n\n f.submit()\n}",
        ),
        ("go(2)", "const go = (n) => { $('#pg').val(n); $('#f').attr('target', '_self').submit(); }"),
        ("go(2)", "function go(n) { with (document.f) { page.value = n; submit(); } }"),
        (
            "step(1)",
            "function step(d) { var p = document.getElementById('pg'); "
            "p.value = parseInt(p.value, 10) + d; p.form.submit() }",
        ),
        (
            "go(2)",
            "function go(n) { set(n); document.f.submit() } "
            "function set(x) { document.querySelector('[name=page]').value = x }",
        ),
        ("document.f.page.value=2;document.f.submit()", ""),
        ("document.getElementById('pg').value='2';submitForm(false)", ""),
        ("go('n')", "function go(d) { if (d === 'p') f.page.value = 0; else { f.page.value = 2 } f.submit() }"),
        ("go(2, false)", "function go(n, clear) { f.page.value = n; if (clear) { f.page.value = '' } f.submit() }"),
        ("fn_link_page(2)", "/* defined in another file */"),
    ],
)
def test_a_small_script_that_posts_the_page_number(call, script):
    offered = Offered(posted(fields=PAGE), ships(), calling(call), f"<script>{script}</script>")
    assert offered.sent("pager") == [{"page": "2"}]


@pytest.mark.parametrize(
    ("control", "address"),
    [
        ('<button hx-get="/more?page=2">Näytä seuraavat</button>', "/more?page=2"),
        ("""<button hx-get="/more" hx-vals='{"after": 5}'>Load more</button>""", "/more?after=5"),
        ('<div hx-get="/more/abc" hx-trigger="revealed"></div>', "/more/abc"),
        ('<button data-url="/more" data-page="1">Voir plus</button>', "/more?page=2"),
        ('<a href="#" class="js-load-more" data-endpoint="/more" data-offset="5">+</a>', "/more?offset=5"),
        (calling("refresh(event, '/ships?row=6')", "Next"), "/ships?row=6"),
        ('<div data-next-url="/more?cursor=x"></div>', "/more?cursor=x"),
        (
            calling("go(2)") + "<script>function go(n) { location.href = `/ships?s=${(n - 1) * 5}` }</script>",
            "/ships?s=5",
        ),
    ],
)
def test_controls_with_an_address(control, address):
    assert Offered(ships(), control).sent("pager") == [address]


def test_the_ellipsis_after_the_last_number_leads_on_and_the_one_before_does_not():
    numbers = " ".join(postback(n, f"p$c{n}") for n in (11, 12))
    before, after = postback("...", "p$back"), postback("...", "p$c14")
    assert Offered(posted(ships(), f"<p>{before} {numbers} 13 {after}</p>"), selection="page=13").sent("pager") == [
        event("p$c14")
    ]
    last = Offered(posted(ships(), f"<p>{before} {numbers} 13</p>"), selection="page=13")
    assert (last.keys("pager"), last.outline.missing) == ([], [])


def test_two_grids_are_paged_apart():
    html = posted(ships(), postback(2, "a", "Page$2"), "<h2>Others</h2>", ships(), postback(2, "b", "Page$2"))
    assert Offered(html).sent("pager") == [event("a", "Page$2"), event("b", "Page$2")]


@pytest.mark.parametrize(
    "body",
    [
        calling("app.load(2)", "Next"),
        '<button class="btn">Load more</button>',
        '<a href="#" id="more_posts">Gehiago</a>',
        "<button>Daha fazla göster</button>",
        '<div class="theme_loadmore">Altri articoli</div><script src="/more.js"></script>',
        '<div class="cursor-pointer">Show 5 more</div><script src="/more.js"></script>',
        "<p>Seite 1 von 7</p>",
        '<p>Sida <input name="n" value="1"> av 7</p>',
        "<p>1 / 7 <button>Aurrerantz</button></p>",
        "<ul class=pager><li>1<li>2<li>3</ul>",
        '<ul id="pages" data-total-pages="7"></ul>',
        "<script>onscroll = () => fetch('/more?page=' + ++page)</script>",
        posted(calling("go('n')", "Next"), fields=PAGE)
        + "<script>function go(d) { if (window.back) f.page.value = 0; else f.page.value = 2; f.submit() }</script>",
    ],
)
def test_a_pager_that_is_not_understood_makes_the_list_incomplete(body):
    offered = Offered(ships(), body)
    assert (offered.keys("pager"), offered.outline.missing) == ([], [UNFOLLOWED_PAGER])


@pytest.mark.parametrize("field", ['<input type="password">', '<input type="file">', "<textarea></textarea>"])
def test_a_form_with_a_password_an_upload_or_a_message_is_never_sent(field):
    offered = Offered(posted(ships(), postback(2, "g", "Page$2"), fields=field))
    assert offered.keys("pager") == [] and "never sent" in offered.outline.missing[0]


@pytest.mark.parametrize(
    "body",
    [
        '<form method="post" action="/checkout"><button>Next</button></form>',
        '<form method="post"><input name="address"><input name="town"><button>Weiter</button></form>',
        '<form method="post"><input type="hidden" name="action" value="delete"><button>Next</button></form>',
        posted('<input type="submit" name="btnSaveNext" value="Next">'),
        posted('<button onclick="return confirm(1)">Next</button>'),
    ],
)
def test_a_next_that_may_save_something_is_not_pressed(body):
    assert Offered(ships(), body).keys("pager") == []


@pytest.mark.parametrize(
    "body",
    [
        "<p>Page 1 of 1. Showing 1 to 5 of 5.</p><button>Print</button>",
        "<ul class=pagination><li>1</ul><p>Updated on 1 / 7 / 2024, with 10 results per page</p>",
        '<div class="load-more">No more ships</div><script src="/more.js"></script>',
        '<div class="load-more"><a href="/about">More about us</a></div><script src="/more.js"></script>',
        '<p>Sida <input name="n" value="1"> av 1</p>',
        "<script>onscroll = () => up.hidden = pageYOffset < 99</script>",
    ],
)
def test_a_whole_list_is_not_doubted(body):
    outline = Offered(ships(), body).outline
    assert (outline.missing, outline.notices) == ([], []) and outline.total <= 5


def test_a_button_under_the_list_that_no_word_list_knows_is_reported():
    assert Offered(ships(), "<button>Layisha okunye</button>").outline.notices == [UNKNOWN_BUTTON]


@pytest.mark.parametrize(("first", "followed"), [("1-5", ["/p2", "/p3"]), ('<a href="/ships/p1">1-5</a>', [])])
def test_links_that_name_ranges_of_rows_are_a_pager_unless_they_are_filters(first, followed):
    links = f'<p>{first} <a href="/ships/p2">6-10</a> <a href="/ships/p3">11-12</a></p>'
    assert Offered(ships(), links).keys("pager") == followed


def test_a_control_far_from_the_list_is_not_its_pager():
    teasers = f"<p>{'Other news. ' * 40}</p><button>Load more</button>"
    assert Offered(ships(), teasers).outline.missing == []


@given(st.lists(st.sampled_from([*"(){}[];=+.,'`\n", *"if else go n f.page.value f.submit() 2 $ function".split()])))
@seed(18)
@settings(deadline=None, database=None)
def test_no_script_makes_reading_fail(tokens):
    script = f"<script>function go(n) {{ {' '.join(tokens)} }}</script>"
    offered = Offered(posted(fields=PAGE), ships(), calling("go(2)", "Next"), script)
    assert offered.keys("pager") or offered.outline.missing
