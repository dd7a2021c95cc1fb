"""Tables that a page ships inside a comment, for its script to show."""

from selectolax.lexbor import LexborNode

from tabletrail.extract.html.document import Document


def uncomment_tables(document: Document) -> None:
    """Most tables in comments are old ones that an editor took out, so the page must hold a place for the table."""
    if not document.mentions(b"<!--"):
        return
    tree = document.tree
    holders = tree.css("div[class*=placeholder], div[class*=commented], div[class*=lazy], div[class*=defer]")
    for holder in holders:
        for comment in _comments_at(holder):
            markup = (comment.html or "")[len("<!--") : -len("-->")]
            if "</table>" in markup and (parent := comment.parent) and not parent.css_first("table"):
                slot = tree.create_node("div")
                comment.insert_before(slot)
                if shown := comment.prev:
                    shown.inner_html = markup
                    document.forget_notable()


def _comments_at(holder: LexborNode) -> list[LexborNode]:
    """Those in the element, and one that comes right after it."""
    after = holder.next
    while after is not None and after.is_empty_text_node:
        after = after.next
    return [node for node in (*holder.iter(), after) if node is not None and node.is_comment_node]
