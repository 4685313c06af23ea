"""The catalog behind Music Assistant and behind the player that searches by itself."""

from typing import NamedTuple


class MediaItem(NamedTuple):
    """One entry of the catalog."""

    kind: str
    number: int
    name: str
    artist: str | None = None
    album: str | None = None

    @property
    def uri(self):
        return f"library://{self.kind}/{self.number}"


CATALOG = [
    MediaItem("artist", 1, "周杰伦"),
    MediaItem("artist", 2, "Miles Davis"),
    MediaItem("artist", 3, "Herbert Grönemeyer"),
    MediaItem("artist", 4, "刘瑞琦"),
    MediaItem("album", 1, "叶惠美", "周杰伦"),
    MediaItem("album", 2, "七里香", "周杰伦"),
    MediaItem("album", 3, "Kind of Blue", "Miles Davis"),
    MediaItem("album", 4, "Mensch", "Herbert Grönemeyer"),
    MediaItem("track", 1, "晴天", "周杰伦", "叶惠美"),
    MediaItem("track", 2, "七里香", "周杰伦", "七里香"),
    MediaItem("track", 3, "晴天", "刘瑞琦"),
    MediaItem("track", 4, "So What", "Miles Davis", "Kind of Blue"),
    MediaItem("track", 5, "Blue in Green", "Miles Davis", "Kind of Blue"),
    MediaItem("track", 6, "Der Weg", "Herbert Grönemeyer", "Mensch"),
    MediaItem("playlist", 1, "睡前轻音乐"),
    MediaItem("playlist", 2, "Morning Jazz"),
    MediaItem("radio", 1, "Deutschlandfunk"),
]


def search_items(query):
    """Return the items that have every word of `query` in their name, artist or album."""
    words = query.casefold().replace(" - ", " ").split()
    return [
        item for item in CATALOG if all(word in " ".join(filter(None, item[2:])).casefold() for word in words)
    ]


def find_item_by_uri(uri):
    """Return the item with `uri`, or None."""
    return next((item for item in CATALOG if item.uri == uri), None)
