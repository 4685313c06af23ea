"""An edit of a redacted file keeps each secret with its entry, or is refused."""

import pytest

from addon_core.errors import InvalidInputError
from hass_mcp.editing.files.redaction import replace_in_redacted_text
from hass_mcp.hass.redaction import StateRedactor

ANNA = "- password: first\n  name: Anna\n"
BERT = "- password: second\n  name: Bert\n"
SHOWN_ANNA = ANNA.replace("first", "***")
SHOWN_BERT = BERT.replace("second", "***")


def edit_text(text, old_text, new_text):
    return replace_in_redacted_text(text, old_text, new_text, StateRedactor(str).redact_secrets)


@pytest.mark.parametrize("line_break", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("old_text", "new_text", "expected"),
    [
        (SHOWN_ANNA, "", BERT),
        (SHOWN_ANNA.rstrip(), "", f"\n{BERT}"),
        (f"\n{SHOWN_BERT.rstrip()}", "", ANNA),
        (SHOWN_ANNA + SHOWN_BERT, "[]\n", "[]\n"),
        (SHOWN_ANNA, SHOWN_ANNA.replace("Anna", "Anne"), ANNA.replace("Anna", "Anne") + BERT),
        (SHOWN_BERT, f"- name: Guest\n{SHOWN_BERT}", f"{ANNA}- name: Guest\n{BERT}"),
    ],
)
def test_remaining_entries_keep_their_own_secrets(old_text, new_text, expected, line_break):
    result = edit_text((ANNA + BERT).replace("\n", line_break), old_text, new_text)
    assert result == expected.replace("\n", line_break)


@pytest.mark.parametrize("new_text", [SHOWN_BERT + SHOWN_ANNA, SHOWN_BERT, SHOWN_ANNA])
def test_placeholder_that_matches_several_replaced_secrets_is_refused(new_text):
    with pytest.raises(InvalidInputError):
        edit_text(ANNA + BERT, SHOWN_ANNA + SHOWN_BERT, new_text)
