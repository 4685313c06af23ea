import pytest


@pytest.mark.parametrize(
    ("arguments", "player", "title", "artist"),
    [
        ({"query": "晴天", "area": "客厅"}, "ke_ting_speaker", "晴天", "周杰伦"),
        ({"query": "晴天", "artist": "刘瑞琦", "player": "客厅音响"}, "ke_ting_speaker", "晴天", "刘瑞琦"),
        ({"query": "刘瑞琦的晴天", "area": "大厅"}, "ke_ting_speaker", "晴天", "刘瑞琦"),
        ({"query": "So What by Miles Davis", "area": "kitchen"}, "kitchen_speaker", "So What", "Miles Davis"),
        ({"album": "Kind of Blue", "area": "kitchen"}, "kitchen_speaker", "Kind of Blue", "Miles Davis"),
        ({"query": "周杰伦的歌", "area": "客厅"}, "ke_ting_speaker", "周杰伦", None),
        ({"query": "Der Weg", "player": "Radio"}, "wohnzimmer_radio", "Der Weg", "Herbert Grönemeyer"),
    ],
)
async def test_play_media_searches_and_plays_in_one_call(ha, home_client, arguments, player, title, artist):
    reply = await home_client.call_tool("play_media", **arguments)
    state = await ha.get_state(f"media_player.{player}")
    playback = state["state"], state["attributes"]["media_title"], state["attributes"].get("media_artist")
    assert playback == ("playing", title, artist)
    assert (reply["media"]["name"], reply["entities"][0]["outcome"]) == (title, "changed")


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ({"query": "晴天"}, "ambiguous"),
        ({"query": "No Such Song", "area": "客厅"}, "not_found"),
        ({"query": "晴天", "artist": "Miles Davis", "area": "客厅"}, "not_found"),
        ({"query": "晴天", "player": "客厅电视"}, "unsupported"),
        ({"area": "客厅"}, "invalid_input"),
    ],
)
async def test_play_media_without_unique_match_calls_no_device(ha, home_client, arguments, code):
    assert (await home_client.call_failing_tool("play_media", **arguments))["code"] == code
    assert await ha.get_calls() == []


async def test_play_media_accepts_id_from_find_media(ha, read_only_client, home_client):
    album = (await read_only_client.call_tool("find_media", query="七里香", media_type="Albums"))["results"][
        0
    ]
    assert (album["type"], album["artist"]) == ("album", "周杰伦")
    assert await ha.get_calls() == []
    await home_client.call_tool("play_media", query=album["id"], player="客厅音箱")
    assert await ha.get_value("media_player.ke_ting_speaker", "media_title") == "七里香"


async def test_music_assistant_search_service_is_callable_at_level_home(home_client):
    actions = (await home_client.call_tool("list_actions", domain="music_assistant"))["actions"]
    search = next(action for action in actions if action["action"] == "music_assistant.search")
    assert search["fields"]["config_entry_id"]["required"]
    entry = (await home_client.call_tool("list_integrations", domain="Music Assistant"))["integrations"][0]
    data = {"config_entry_id": entry["entry_id"], "name": "晴天"}
    reply = await home_client.call_tool(
        "call_service_tool", domain="music_assistant", service="search", data=data
    )
    assert [track["name"] for track in reply["response"]["tracks"]] == ["晴天", "晴天"]


async def test_chinese_home_without_music_assistant_uses_player_search_and_translations(
    start_ha, start_server
):
    chinese_ha = await start_ha(language="zh-Hans", music_assistant=False)
    client = await start_server({"HA_URL": chinese_ha.url, "HA_TOKEN": chinese_ha.token})
    await client.call_tool("play_media", query="Der Weg")
    assert await chinese_ha.get_value("media_player.wohnzimmer_radio", "media_title") == "Der Weg"
    action = (await client.call_tool("list_actions", query="锁上", domain="lock"))["actions"][0]
    assert (action["action"], action["description"]) == ("lock.lock", "锁上一把锁。")
    assert "密码" in action["fields"]["code"]["description"]
