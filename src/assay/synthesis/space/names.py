"""What a column's name says of its type."""

from __future__ import annotations

import re

from assay.core.english import snake_case
from assay.sql.types import Kind

_KINDS = {
    r"(is|has|was|can|should)_.*|(.*_)?(flag|enabled|deleted|active|successful)": Kind.BOOLEAN,
    r"(.*_)?(id|key|[pfs]k)": Kind.INTEGER,
    r".*_(at|ts|time)|\w*(timestamp|datetime)\w*|(created|updated|modified|deleted)(at)?": Kind.TIMESTAMP,
    r"date_.*|.*_(on|dt)|(?!.*(up|candi|vali|man)date$).*date|dob|day": Kind.DATE,
    r"(.*_)?(amount|price|cost|revenue|balance|fee|tax|rate|ratio|percent|pct|usd|weight)": Kind.DECIMAL,
    r"(num|n|count|total)_.*|(.*_)?(count|total|quantity|qty|number|age|year|days|score|rank)": Kind.INTEGER,
}
_HOLDS_WORDS = re.compile(
    r"\w*name|(.*_)?(title|description|label|comments?|notes?|message|text|e?mail|url|uri|link|website|domain"
    r"|address|city|country|currency|(country|currency)_code|time_?zone|hash|[ug]uid)"
)


def is_named_as_text(column: str) -> bool:
    return bool(_HOLDS_WORDS.fullmatch(snake_case(column)))


def kind_by_name(column: str) -> Kind | None:
    name = snake_case(column).removesuffix("__c").removesuffix("_c")  # as Salesforce ends its own
    return next((kind for pattern, kind in _KINDS.items() if re.fullmatch(pattern, name)), None)
