import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from datetime import UTC, datetime

import brotli
import pytest

from tabletrail.base.zstandard import zstd
from tabletrail.crawler.sources.archives import Archives
from tabletrail.crawler.sources.model import Damage, SourcePage, wiki_identity
from tabletrail.errors import PageError, UsageError
from tabletrail.store.pages.records import compress
from tests.corpus.support import enterprise_line, page, ships, tar, warc, xml_dump, xml_page

BODIES = [ships(5 + n, f"Hull{n}") for n in range(4)]
CAPTURES = [(f"http://site.test/{n}", page(f"P{n}", body)) for n, body in enumerate(BODIES)]
LINES = "".join(enterprise_line(n, f"P{n}", body) for n, body in enumerate(BODIES))
ARCHIVES = {
    "warc": warc(*CAPTURES),
    "ndjson": LINES.encode(),
    "enterprise": tar({"enwiki_0.ndjson": LINES}),
    "pages": tar({f"site/{n}.html": body for n, body in enumerate(BODIES)}),
    "xml": xml_dump(*(xml_page(n, f"P{n}", ("2020-01-01", body)) for n, body in enumerate(BODIES))).encode(),
}


def listed(tmp_path, data, **options):
    (path := tmp_path / "archive").write_bytes(data)
    found = list(Archives([path], **options))
    return [each for each in found if isinstance(each, SourcePage)], [
        each.message for each in found if type(each) is Damage
    ]


def assert_whole(entries):
    assert all(body.encode() in entry.read().body for entry, body in zip(entries, BODIES, strict=False))


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress, compress])
@pytest.mark.parametrize("kind", ARCHIVES)
def test_each_format_is_known_by_its_content(tmp_path, kind, pack):
    entries, faults = listed(tmp_path, pack(ARCHIVES[kind]))
    assert (len(entries), faults) == (4, [])
    assert_whole(entries)


@pytest.mark.parametrize("kind", ARCHIVES)
def test_a_truncated_archive_gives_the_pages_before_the_cut(tmp_path, kind):
    data = ARCHIVES[kind]
    entries, [fault] = listed(tmp_path, data[: data.index(b"Hull2 C")])
    assert len(entries) == 2
    assert_whole(entries)
    assert "Line 3" in fault if kind == "ndjson" else f"ends too soon: after the page {entries[-1].url}" in fault


@pytest.mark.parametrize("compressed", [False, True])
def test_a_warc_cut_anywhere_gives_only_whole_pages_and_says_so(tmp_path, compressed):
    records = [warc(capture, gzip=compressed) for capture in CAPTURES]
    start = len(records[0] + records[1])
    for cut in range(2, len(records[2]) - 4, 5):
        entries, faults = listed(tmp_path, b"".join(records)[: start + cut])
        assert len(faults) == 1, cut
        assert len(entries) in (2, 3), cut
        assert_whole(entries)


def test_a_corrupt_record_is_never_read_as_a_page(tmp_path):
    records = [warc(capture, gzip=True) for capture in CAPTURES]
    for at in range(30, len(records[2]), 11):
        spoilt = bytearray(records[2])
        spoilt[at] ^= 0x10
        entries, faults = listed(tmp_path, b"".join([*records[:2], spoilt, records[3]]))
        assert (len(entries), len(faults)) == (2, 1), at
        assert_whole(entries)


def test_a_warc_gives_pages_only_and_decodes_them(tmp_path):
    zipped = gzip.compress(BODIES[0].encode())
    chunked = b"%x\r\n%b\r\n0\r\n\r\n" % (len(zipped), zipped)
    data = warc(
        ("http://site.test/a", chunked, {"http": {"Content-Encoding": "gzip", "Transfer-Encoding": "chunked"}}),
        ("http://site.test/lost", ships(), {"status": "404 Not Found"}),
        ("http://site.test/logo", b"GIF89a", {"http": {"Content-Type": "image/gif"}}),
        ("http://site.test/long", ships()[:-30], {"warc": {"WARC-Truncated": "length"}}),
    )
    [first, partial], _ = listed(tmp_path, data)
    assert first.read().body.decode() == BODIES[0]
    with pytest.raises(PageError, match="only the start"):
        partial.read()


def chunked(data):
    return b"%x\r\n%b\r\n%x;note\r\n%b\r\n0\r\n\r\n" % (9, data[:9], len(data) - 9, data[9:])


@pytest.mark.parametrize(
    ("pack", "headers"),
    [
        (bytes, {"Content-Length": str(len(BODIES[0]))}),
        (chunked, {"Transfer-Encoding": "chunked"}),
        (gzip.compress, {"Content-Encoding": "x-gzip"}),
        (zlib.compress, {"Content-Encoding": "deflate"}),
        (lambda data: zlib.compress(data, wbits=-15), {"Content-Encoding": "deflate"}),
        (brotli.compress, {"Content-Encoding": "br"}),
        (lambda data: compress(data[:50]) + compress(data[50:]), {"Content-Encoding": "zstd"}),
    ],
)
def test_a_response_is_read_whole_or_not_at_all(tmp_path, pack, headers):
    plain = BODIES[0].encode()
    bodies = [pack(plain), plain, pack(plain)[:-12]]
    data = warc(*((f"http://site.test/{n}", body, {"http": headers}) for n, body in enumerate(bodies)))
    [whole, stored_decoded, cut], _ = listed(tmp_path, data)
    assert whole.read().body == stored_decoded.read().body == plain
    with pytest.raises(PageError, match="only the start"):
        cut.read()


@pytest.mark.parametrize("pack", [bytes, compress])
def test_a_warc_may_be_compressed_with_a_dictionary(tmp_path, pack):
    records = [warc(capture) for capture in CAPTURES]
    dictionary = zstd.train_dict(records * 20, 2000)
    stored = pack(dictionary.dict_content)
    frames = [zstd.compress(record, zstd_dict=dictionary) for record in records]
    entries, faults = listed(
        tmp_path, b"".join([b"\x5d\x2a\x4d\x18", len(stored).to_bytes(4, "little"), stored, *frames])
    )
    assert (len(entries), faults) == (4, [])
    assert_whole(entries)


def test_a_wacz_gives_the_pages_of_all_its_warcs(tmp_path):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as wacz:
        wacz.writestr("datapackage.json", "{}")
        wacz.writestr("archive/a.warc.gz", warc(*CAPTURES[:3], gzip=True))
        wacz.writestr("archive/b.warc", warc(CAPTURES[3]), zipfile.ZIP_DEFLATED)
    entries, faults = listed(tmp_path, data.getvalue())
    assert (len(entries), faults) == (4, [])
    assert_whole(entries)


@pytest.mark.parametrize(
    ("status", "pointer"),
    [
        ("200 OK", {"WARC-Payload-Digest": "sha1:A"}),
        ("200 OK", {"WARC-Refers-To": "<urn:a>"}),
        (
            "304 Same",
            {"WARC-Refers-To-Target-URI": "http://site.test/a", "WARC-Refers-To-Date": "2024-01-01T00:00:00Z"},
        ),
    ],
)
def test_a_revisit_has_the_body_of_the_response_that_it_repeats_in_any_file(tmp_path, status, pointer):
    names = {"WARC-Payload-Digest": "sha1:A", "WARC-Record-ID": "<urn:a>"}
    revisit = {"type": "revisit", "status": status, "warc": pointer, "date": "2025-01-01T00:00:00Z"}
    (old := tmp_path / "old.warc").write_bytes(warc(("http://site.test/a", BODIES[0], {"warc": names})))
    (new := tmp_path / "new.warc").write_bytes(warc(("http://site.test/b", "", revisit)))
    _, repeated = Archives([new, old])
    assert (repeated.url, repeated.captured_at.year) == ("http://site.test/b", 2025)
    assert repeated.read().body == BODIES[0].encode()
    [alone] = Archives([new])
    with pytest.raises(PageError, match="in another WARC file"):
        alone.read()


def test_a_dump_gives_the_articles_of_a_wikis_own_namespaces(tmp_path):
    spaces = (0, 1, 2, 14, 102, 103, 828, 3000)
    dump = xml_dump(*(xml_page(n, f"P{n}", ("2020-01-01", "text"), namespace=n) for n in spaces))
    assert [entry.title for entry in listed(tmp_path, dump.encode())[0]] == ["P0", "P102", "P3000"]


def test_a_bad_line_costs_only_itself(tmp_path):
    entries, [fault] = listed(tmp_path, (LINES + '{"name": \n' + enterprise_line(9, "Last", "")).encode())
    assert (len(entries), fault[:6]) == (5, "Line 5")


def test_a_dump_gives_articles_at_a_date(tmp_path):
    dump = xml_dump(
        xml_page(1, "A/B é", ("2022-01-01", "new"), ("2020-01-01", "old")),
        xml_page(2, "Later", ("2023-01-01", "text")),
        xml_page(3, "Merged", ("2020-01-01", "once"), ("2022-01-01", "#REDIRECT [[A]]"), redirect=True),
        xml_page(4, "Template:X", ("2020-01-01", "text"), namespace=10),
    ).encode()

    def texts(**options):
        return {each.url: found[0] for each in listed(tmp_path, dump, **options)[0] if (found := each.read())}

    assert texts() == {
        "https://wiki.test/wiki/A/B_%C3%A9": b"new",
        "https://wiki.test/wiki/Later": b"text",
        "https://wiki.test/wiki/Merged": "https://wiki.test/wiki/X",
    }
    assert list(texts(as_of=datetime(2021, 1, 1, tzinfo=UTC)).values()) == [b"old", b"once"]


def test_a_page_keeps_its_identity_under_another_title_but_not_in_another_wiki():
    same = {wiki_identity(f"https://w.test/wiki/{title}", title, 5) for title in ("A", "AC/DC")}
    assert len(same) == 1
    assert wiki_identity("https://w.test/de/wiki/A", "A", 5) not in same


def test_a_folder_gives_its_pages_whatever_they_are_named(tmp_path):
    (tmp_path / "sub dir").mkdir()
    for name, text in {"sub dir/a.htm": ships(), "list.php?page=2": page("", ""), "a.css": "", "._a.html": ""}.items():
        (tmp_path / name).write_text(text)
    urls = [entry.url for entry in Archives([tmp_path], base_url="https://site.test/docs")]
    assert urls == ["https://site.test/docs/list.php?page=2", "https://site.test/docs/sub%20dir/a.htm"]


@pytest.mark.parametrize(
    ("data", "message"),
    [(b"", "is empty"), (b"a,b\n", "is not a WARC"), (b"PK\3\4", "cut short"), (None, "does not exist")],
)
def test_other_files_are_refused_by_name(tmp_path, data, message):
    if data is not None:
        (tmp_path / "thing").write_bytes(data)
    with pytest.raises(UsageError, match=f"thing .*{message}"):
        Archives([tmp_path / "thing"])


def test_a_folder_without_pages_is_refused(tmp_path):
    (tmp_path / "a.warc").write_bytes(ARCHIVES["warc"])
    with pytest.raises(UsageError, match="holds no HTML pages"):
        Archives([tmp_path])
