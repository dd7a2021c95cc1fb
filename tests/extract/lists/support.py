from tests.support.reading import read

SHIPS = ["Arctic Tern", "Great Auk", "Brown Skua", "Storm Petrel", "Sooty Gull", "Grey Heron", "Little Grebe"]
PORTS = ["Alby", "Bray", "Cork", "Deal", "Eyemouth", "Fowey", "Goole"]
PROSE = (
    "The harbour was dredged in the spring, and by the autumn the larger boats could come in at any state of the tide. "
)


def each(template, count=6):
    """The template once for each ship, with `{n}`, `{ship}` and `{port}` filled in. It may be a function of `n`."""
    written = template if callable(template) else lambda _: template
    return "".join(written(n).format(n=n + 1, ship=SHIPS[n], port=PORTS[n]) for n in range(count))


def lists(html, **options):
    return [found for found in read(html, **options).tables if found.finder == "list"]


def main_lists(html, **options):
    return [found for found in lists(html, **options) if not found.secondary]


def only(html, **options):
    [found] = main_lists(html, **options)
    return found


def records(html, **options):
    return as_records(only(html, **options))


def as_records(found):
    return [{header: cell for header, cell in zip(found.headers, row, strict=True) if cell} for row in found.rows]


def links(found, row=0):
    pairs = [(found.headers[link.column], link.url) for link in found.links if link.row == row]
    return [(header, url.removeprefix("http://site.test")) for header, url in pairs]
