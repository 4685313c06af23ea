import base64
import random
from io import BytesIO

import pytest
from PIL import Image

from addon_core.errors import AddonError
from hass_mcp.queries.camera import MAX_IMAGE_BYTES, downscale_image


@pytest.mark.parametrize(("entity_id", "size"), [("camera.demo_camera", 200), ("Demo camera png", 100)])
async def test_image_has_requested_size(read_only_client, entity_id, size):
    result = await read_only_client.call_tool_raw("get_camera_image", entity_id=entity_id, size=size)
    [block] = result.content
    image = Image.open(BytesIO(base64.b64decode(block.data)))
    assert (block.mime_type, image.format, max(image.size)) == ("image/jpeg", "JPEG", size)


async def test_invalid_entity_size_or_camera_state_returns_error(ha, client):
    error = await client.call_failing_tool("get_camera_image", entity_id="light.porch")
    assert error["code"] == "not_found"
    error = await client.call_failing_tool("get_camera_image", entity_id="camera.demo_camera", size=9999)
    assert error["code"] == "invalid_input"
    assert "2048" in error["error"]
    await ha.call_service("camera", "turn_off", entity_id="camera.demo_camera")
    try:
        error = await client.call_failing_tool("get_camera_image", entity_id="camera.demo_camera")
        assert error["code"] == "unavailable"
        assert "turned off" in error["error"]
    finally:
        await ha.call_service("camera", "turn_on", entity_id="camera.demo_camera")


def test_incompressible_image_is_scaled_below_max_bytes():
    noise = Image.frombytes("RGB", (2400, 1200), random.Random(1).randbytes(2400 * 1200 * 3))
    noise.save(original := BytesIO(), "JPEG")
    downscaled = downscale_image(original.getvalue(), 2048)
    width, height = Image.open(BytesIO(downscaled)).size
    assert len(downscaled) <= MAX_IMAGE_BYTES
    assert width / height == pytest.approx(2, abs=0.01)
    with pytest.raises(AddonError, match="damaged"):
        downscale_image(b"<svg/>", 100)
