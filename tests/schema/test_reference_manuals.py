"""The names of a function's parameters are values, and never columns."""

import pytest

from tests.support.html import link, listing, page

MODULES = ["anchors", "berths", "cargo", "docks", "engines", "ferries"]
WORDS = ["size", "name", "depth", "limit", "path"]
STYLES = {
    "items": ("<ul>{}</ul>", "<li><p><strong>{0}</strong> (<em>int</em>) – The {0} for {1}.</p></li>"),
    "terms": (
        "<dl>{}</dl>",
        "<dt><strong>{0}</strong><span class=kind>int</span></dt><dd><p>The {0} for {1}.</p></dd>",
    ),
}


def function(module, number, style):
    name, at = f"{module}_{'abcde'[number]}", MODULES.index(module) + number
    words = (WORDS * 3)[at : at + 2 + at % 2]
    around, each = STYLES[style]
    arguments = ", ".join(f"<em class=param><span class=pre>{word}</span></em>" for word in words)
    return (
        f"<dl class=function><dt id={name}><span class=pre>{name}</span><span class=paren>(</span>{arguments}"
        f'<span class=paren>)</span><a class=headerlink href="#{name}">¶</a></dt><dd><p>Does the work of {name}.</p>'
        f"<dl class=field-list><dt>Parameters<span class=colon>:</span></dt>"
        f"<dd>{around.format(''.join(each.format(word, name) for word in words))}</dd>"
        f"<dt>Returns<span class=colon>:</span></dt><dd><p>The new {words[0]}.</p></dd></dl></dd></dl>"
    )


def manual(functions, style):
    rows = [[link(f"/api/{module}", module), f"Tools for {module}"] for module in MODULES]
    pages = {f"/api/{m}": page(m, *(function(m, number, style) for number in range(functions))) for m in MODULES}
    return {"/": page("Modules", listing(["Module", "Summary"], rows)), **pages}


@pytest.mark.parametrize("style", STYLES)
def test_a_modules_functions_are_rows_with_their_parameters_in_one_column(build, style):
    site = build(manual(5, style))
    assert site.names("modules") == ["module", "url", "summary"]
    assert site.names("functions") == ["module_id", "title", "details", "parameters", "returns"]
    first = site["functions"][0]
    assert first["title"] == "anchors_a(size, name)"
    assert all(f"The {word} for anchors_a." in first["parameters"] for word in ("size", "name"))


@pytest.mark.parametrize("style", STYLES)
def test_a_page_about_one_function_has_its_parameters_in_one_column(build, style):
    site = build(manual(1, style))
    assert set(WORDS).isdisjoint(site.names("modules"))
    assert all(f"The {word} for anchors_a." in site["modules"][0]["parameters"] for word in ("size", "name"))
