import pytest

from tabletrail.errors import PageError
from tests.support.reading import read

RSS = """
<?xml version="1.0"?><rss version="2.0" xmlns:dc="http://purl.org/dc/elements/1.1/"><channel><title>Notices</title>
<language>en</language>
<item><title>Tar &amp; rope&nbsp;sale & more</title><link>http://site.test/n/1?a=1&b=2</link>
<dc:creator>Harbour office</dc:creator>
<category>stores</category><category>sales</category>
<description><![CDATA[<p>Half <b>price</b> & less</p>]]></description></item>
<item><title>Fog</title><link>http://site.test/n/2</link><guid isPermaLink="false">n2</guid>
<enclosure url="http://site.test/fog.mp3" length="12"/></item></channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><title>Notices</title>
<entry><title type="html">A &lt;b&gt;gale&lt;/b&gt;</title>
<link href="/n/1"/><link rel="enclosure" href="/gale.mp3"/>
<author><name>Harbour office</name></author><category term="weather"/>
<content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>Force <b>9</b></p></div></content></entry></feed>"""


def records(text, content_type):
    [found] = read(text, content_type=content_type).tables
    return [{key: value for key, value in zip(found.headers, row, strict=True) if value} for row in found.rows]


@pytest.mark.parametrize("content_type", ["application/rss+xml", "text/html", ""])
def test_rss(content_type):
    assert records(RSS, content_type) == [
        {
            "title": "Tar & rope sale & more",
            "link": "http://site.test/n/1?a=1&b=2",
            "creator": "Harbour office",
            "category": "stores; sales",
            "description": "Half price & less",
        },
        {
            "title": "Fog",
            "link": "http://site.test/n/2",
            "guid": "n2",
            "enclosure url": "http://site.test/fog.mp3",
            "enclosure length": "12",
        },
    ]


def test_atom():
    assert records(ATOM, "application/atom+xml") == [
        {
            "title": "A gale",
            "link": "/n/1",
            "enclosure link": "/gale.mp3",
            "author name": "Harbour office",
            "category": "weather",
            "content": "Force 9",
        }
    ]
    assert read(ATOM).tables[0].links[0].url == "http://site.test/n/1"


def test_other_xml():
    xml = "<fleet><ship id='1'><name>Tern</name></ship><ship id='2'><name>Skua</name></ship></fleet>"
    assert records(xml, "text/xml") == [{"id": "1", "name": "Tern"}, {"id": "2", "name": "Skua"}]


def test_output_after_a_feed_is_ignored():
    assert records(RSS + "<br><b>Warning</b>: cache is full", "text/xml") == records(RSS, "text/xml")


def test_a_cut_feed_is_refused():
    with pytest.raises(PageError, match="XML is not valid"):
        read(RSS[:-40], content_type="text/xml")


def test_an_entity_never_reads_a_file(tmp_path):
    (secret := tmp_path / "secret").write_text("hidden")
    xml = f'<!DOCTYPE rss [<!ENTITY e SYSTEM "file://{secret}">]><rss><item><title>&e;</title></item></rss>'
    assert records(xml, "text/xml") == [{"title": "&e;"}]
