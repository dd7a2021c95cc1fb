"""Small pages for tests. Cells are HTML, so that they can hold links."""


def link(href, text):
    return f'<a href="{href}">{text}</a>'


def listing(headers, rows, caption=""):
    head = "".join(f"<th>{header}</th>" for header in headers)
    body = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    caption = caption and f"<caption>{caption}</caption>"
    return f"<table>{caption}<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def details(pairs):
    return "<table>" + "".join(f"<tr><th>{key}</th><td>{value}</td></tr>" for key, value in pairs.items()) + "</table>"


def page(title, *body, head="", language="en"):
    start = f'<!doctype html><html lang="{language}"><meta charset="utf-8"><title>{title}</title>{head}'
    return f"{start}<h1>{title}</h1>{''.join(body)}"
