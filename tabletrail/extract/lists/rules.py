"""What a site file may say about a list."""

from msgspec import Struct


class ListRule(Struct, forbid_unknown_fields=True, omit_defaults=True, kw_only=True):
    """A list that is named by the selector of its records, in CSS or in XPath."""

    css: str = ""
    """A CSS selector that picks each record."""
    xpath: str = ""
    """The same, in XPath."""
    name: str = ""
    """What its records are called."""
    fields: dict[str, str] = {}
    """Each column's selector within a record, in the same language. With none, the fields are found as in any list."""
