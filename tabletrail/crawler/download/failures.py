"""Why a request got no page. A reason is shown to users and groups pages, so it holds no page's URL and no secret."""

from scrapy.exceptions import IgnoreRequest

from tabletrail.crawler.download.messages import Trouble


class Refused(IgnoreRequest):
    """Asking again would not help."""

    def __init__(self, reason: str, trouble: Trouble = "failed") -> None:
        super().__init__(reason)
        self.reason, self.trouble = reason, trouble


class Dropped(Refused):
    """The connection broke, and another try may do better."""


class Unreachable(Dropped):
    """The host did not answer at all."""
