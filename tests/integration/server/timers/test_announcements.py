from urllib.parse import parse_qs, urlsplit

import pytest

from tests.support.home_assistant.process import CONFIGURATION_DIRECTORY, HomeAssistant
from tests.support.polling import wait_until

SATELLITE = "assist_satellite.voice_puck"


@pytest.fixture(scope="module")
async def speaking_ha(anyio_backend, tmp_path_factory):
    """A Home Assistant with a text-to-speech engine, and a satellite in the area Bedroom."""
    source = CONFIGURATION_DIRECTORY.with_name("speakers")
    configuration = (CONFIGURATION_DIRECTORY / "configuration.yaml").read_text()
    extra_files = {
        f"custom_components/speakers/{name}": source.joinpath(name).read_text()
        for name in ("__init__.py", "assist_satellite.py", "tts.py", "manifest.json")
    }
    extra_files["configuration.yaml"] = f"{configuration}\nspeakers:\n"
    async with HomeAssistant(tmp_path_factory.mktemp("home"), files=extra_files) as instance:
        await instance.wait_for_state(SATELLITE, "idle")
        await instance.send_command("config/entity_registry/update", entity_id=SATELLITE, area_id="bedroom")
        await instance.expose_entities(SATELLITE)
        pipeline = (await instance.send_command("assist_pipeline/pipeline/list"))["pipelines"][0]
        pipeline |= {"pipeline_id": pipeline.pop("id"), "tts_engine": "tts.test_voice", "tts_language": "en"}
        await instance.send_command("assist_pipeline/pipeline/update", **pipeline)
        yield instance


@pytest.fixture(scope="module")
async def voice(programs, speaking_ha):
    settings = {"HA_URL": speaking_ha.url, "HA_TOKEN": speaking_ha.token}
    async with programs.run_server(settings, http=True) as server, server.connect(access="home") as client:
        yield client


async def test_home_without_speech_engine_says_so(home_client):
    error = await home_client.call_failing_tool("announce", message="Tea is ready", area="Living Room")
    assert error["code"] == "unsupported"
    assert "text-to-speech" in error["error"]


@pytest.mark.parametrize("target", [{"area": "Bedroom"}, {"name": "voice puck"}, {"area": "upstairs"}])
async def test_satellite_speaks_the_message(speaking_ha, voice, target):
    message = f"Hello {target}"
    reply = await voice.call_tool("announce", message=message, **target)
    assert [(row["entity_id"], row["outcome"]) for row in reply["entities"]] == [(SATELLITE, "sent")]
    await speaking_ha.wait_for_state(SATELLITE, message, "message")


async def test_media_player_speaks_the_message_verbatim(speaking_ha, voice):
    message = "该吃药了 & {{ 1 + 1 }}"
    await voice.call_tool("announce", message=message, area="Wohnzimmer")
    media_id = await speaking_ha.get_value("media_player.wohnzimmer_radio", "media_content_id")
    assert parse_qs(urlsplit(media_id).query)["message"] == [message]


async def test_reminder_is_spoken_on_expiry(speaking_ha, voice):
    reply = await voice.call_tool("announce", message="Check the oven", area="Bedroom", when="in 1 second")
    assert reply["timer"]["device"] == "Voice Puck"
    await speaking_ha.wait_for_state(SATELLITE, "Check the oven", "message")
    recent = await wait_until(lambda: get_recent(voice))
    assert recent[0]["outcome"] == "done"


async def get_recent(voice):
    return (await voice.call_tool("list_timers"))["recent"]


async def test_reminder_is_cancelled_by_its_words(voice):
    reply = await voice.call_tool("announce", message="该吃药了", area="Bedroom", when="每天晚上八点")
    cancelled = (await voice.call_tool("cancel_timer", name="吃药"))["cancelled"]
    assert [timer["id"] for timer in cancelled] == [reply["timer"]["id"]]


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ({}, "ambiguous"),
        ({"area": "Garden"}, "unsupported"),
        ({"name": "Porch Light"}, "unsupported"),
        ({"area": "Bedroom", "message": "x" * 201}, "invalid_input"),
    ],
)
async def test_announcement_without_one_speaker_is_refused(voice, arguments, code):
    error = await voice.call_failing_tool("announce", **{"message": "Hello"} | arguments)
    assert error["code"] == code


async def test_unexposed_satellite_is_not_used(speaking_ha, voice):
    await speaking_ha.expose_entities(SATELLITE, exposed=False)
    error = await voice.call_failing_tool("announce", message="Hello", area="Bedroom")
    await speaking_ha.expose_entities(SATELLITE)
    assert "Voice Puck" not in str(error)
