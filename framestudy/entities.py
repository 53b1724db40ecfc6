"""HTML entities, which Twitter and scraped pages leave in a text."""

import html
import re

# Only whole entities: html.unescape alone would also read the "&copy" of a link's "&copy=1".
ENTITY = re.compile(r"&(?:amp;)*(#?\w{1,32};)")


def unescape(text: str) -> str:
    """The text as its author typed it, to find words in. Offsets count in the text as it is."""
    if "&" not in text:
        return text
    return ENTITY.sub(lambda found: html.unescape(f"&{found[1]}"), text)
