"""The Jinja that dbt allows everywhere: in settings as well as in models."""

import re

_STARTS_JINJA = re.compile(r"{[{%#]|[#}%]}")  # dbt renders a text that has any of these
# In an argument of a data test, dbt puts braces around such a call.
BARE_CALL = re.compile(r"\s*(env_var|ref|var|source|doc)\s*\(.+\)\s*")


def has_jinja(text: str) -> bool:
    """It lives here so that asking does not import Jinja."""
    return "{" in text and ("{{" in text or "{%" in text or "{#" in text)


def as_jinja_text(text: str) -> str:
    """Jinja that renders to `text`. It would drop a last line end, and change a carriage return."""
    if not _STARTS_JINJA.search(text):
        return text
    return re.sub(r"{|\r|\n\Z", lambda found: f"{{{{ {found[0]!r} }}}}", text)
