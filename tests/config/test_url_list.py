import pytest

from tabletrail.config.url_list import read_urls
from tabletrail.errors import UsageError

A, B = "https://example.org/a?ids=1,2", "https://example.org/b"


@pytest.mark.parametrize(
    "content",
    [
        f"{A}\n{B}".encode(),
        f"# Ships\r\n  {A} \r\n\r\n{B}\r\n".encode("utf-8-sig"),
        f"URL\r{A}\r{B}\r".encode("utf-16"),
        f'name,url\nÅda,"{A}"\nBea,{B}\n,\n'.encode("cp1252"),
        f"sep=;\nurl;name\n{A};Ada\n{B};Bea\n".encode(),
        f'Ships, as of 1/2/2026\n\n#,name,url\n1,"Ada\nof Cork","{A}"\n2,Bea, {B}\n3,Cy,\nTotal,3,\n'.encode(),
        f"#1;Ada;{A}\n#2;Bea;{B}".encode(),
    ],
)
def test_a_list_is_read_however_it_was_saved(tmp_path, content):
    (path := tmp_path / "urls.txt").write_bytes(content)
    assert read_urls(path) == [A, B]


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("", "holds no URL"),
        (f"{A}\nexample.org/b", "line 2"),
        (f"example.org/a\n{B}", "line 1"),
        (f"{A}\nhtp://example.org/b", "line 2"),
        (f"{A} {B}", "line 1"),
        (f'"{A}\n{B}', "line 2"),
    ],
)
def test_a_mistake_is_named(tmp_path, content, problem):
    (path := tmp_path / "urls.txt").write_text(content)
    with pytest.raises(UsageError, match=problem):
        read_urls(path)
