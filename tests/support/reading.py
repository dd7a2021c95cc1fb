from tabletrail.config.models import table_models
from tabletrail.extract.reader import Reader


def read(body, url="http://site.test/", content_type="", **options):
    """The page that the reader makes of these bytes, or of this text in UTF-8."""
    body = body.encode() if isinstance(body, str) else body
    return Reader(table_models(), **options).read(body, url, content_type).page
