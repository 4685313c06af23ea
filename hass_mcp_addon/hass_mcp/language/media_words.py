"""The words in music requests, from the `media.toml` files."""

import re
from functools import cache

from addon_core.normalization import make_lookup_key
from hass_mcp.language.data_files import load_language_data


class MediaWords:
    """The merged word lists of all languages. `data/en/media.toml` documents each list."""

    def __init__(self) -> None:
        languages = load_language_data("media").values()
        self.generic_titles = {
            make_lookup_key(title) for language in languages for title in language["generic_titles"]
        }
        self.quotation_marks = "".join(language["quotation_marks"] for language in languages)
        self.media_types: dict[str, str] = {
            synonym: media_type
            for language in languages
            for media_type, synonyms in language["media_types"].items()
            for synonym in synonyms
        }
        artist_first, title_first = (
            "|".join(re.escape(separator) for language in languages for separator in language[list_name])
            for list_name in ("artist_title_separators", "title_artist_separators")
        )
        self._patterns = (
            re.compile(rf"(?P<artist>.+?)(?:{artist_first})(?P<title>.+)", re.IGNORECASE),
            re.compile(rf"(?P<title>.+)(?:{title_first})(?P<artist>.+)", re.IGNORECASE),
        )

    def split_title_and_artist(self, query: str) -> tuple[str, str] | None:
        """Return the title and the artist in a `query` such as "So What by Miles Davis"."""
        for pattern in self._patterns:
            if match := pattern.fullmatch(query):
                return match["title"], match["artist"]
        return None


@cache
def get_media_words() -> MediaWords:
    """Return the word lists, which are loaded on first use."""
    return MediaWords()
