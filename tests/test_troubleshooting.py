"""Each message that the troubleshooting page quotes is still in the source."""

import re

from support.commands import ROOT


def test_each_quoted_message_is_in_the_source():
    page = (ROOT / "docs" / "troubleshooting.md").read_text("utf-8")
    quoted = re.findall(r"^(?:\| )?`([^`]+ [^`]+)`", page, re.MULTILINE)
    source = "".join(file.read_text("utf-8") for file in (ROOT / "src").rglob("*.py"))
    joined = re.sub(r'"\n *f?"', "", source)  # a long message is split over lines
    assert len(quoted) > 20
    assert [each for each in quoted if each.removesuffix(" ...") not in joined] == []
