"""Parse a simple command into the arguments of `control`, as XiaoZhi's model would."""

import re
import unicodedata

from xiaozhi_bridge import data

MAX_SENTENCE_LENGTH = 200


def parse_sentence(sentence: str) -> dict[str, str] | None:
    """Return `action`, `name` and possibly `value`, or None if `sentence` needs a model."""
    grammar = data.load_toml("sentences")
    text = " ".join(unicodedata.normalize("NFKC", sentence).split())
    text = " ".join(re.sub(grammar["fillers"], "", text, flags=re.IGNORECASE).split())
    if len(sentence) > MAX_SENTENCE_LENGTH or re.search(grammar["needs_model"], text, re.IGNORECASE):
        return None
    for action, pattern in grammar["commands"]:
        if match := re.fullmatch(pattern, text, re.IGNORECASE):
            arguments = {key: value.strip() for key, value in match.groupdict().items()}
            arguments["action"] = action or arguments["action"].lower()
            arguments["name"] = re.sub(grammar["articles"], "", arguments["name"], flags=re.IGNORECASE)
            return arguments
    return None


def get_action_key(verb_or_service: str) -> str:
    """Return the translation key for a verb such as `关掉`, or for a service such as `light.turn_off`."""
    word = verb_or_service.rpartition(".")[2].strip().lower()
    actions: dict[str, list[str]] = data.load_toml("sentences")["actions"]
    return next((key for key, synonyms in actions.items() if word in synonyms), word)
