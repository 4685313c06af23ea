"""Download a camera image and scale it to a size that a model accepts."""

import asyncio
from io import BytesIO

lazy from PIL import Image, ImageOps

from addon_core.errors import AddonError, InvalidInputError, UnavailableError
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.hass.errors import RequestRejectedError
from hass_mcp.hass.models import Entity

IMAGE_DOMAINS = ("camera", "image")
MAX_IMAGE_BYTES = 300_000

_MIN_SIZE = 64
_MAX_SIZE = 2048
_MAX_DOWNLOAD_BYTES = 20_000_000
_MAX_PIXELS = 25_000_000
_INPUT_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP")
_JPEG_QUALITY = 80


async def get_camera_image(client: ScopedClient, entity: Entity, size: int) -> bytes:
    """Return the current image of `entity` as a JPEG whose longer side has at most `size` pixels."""
    if entity.domain not in IMAGE_DOMAINS:
        raise InvalidInputError(f"{entity.id} is neither a camera nor an image entity.")
    if not _MIN_SIZE <= size <= _MAX_SIZE:
        raise InvalidInputError(f"size must be between {_MIN_SIZE} and {_MAX_SIZE}. Got {size}.")
    if not entity.is_available:
        raise UnavailableError(f"{entity.id} is unavailable.")
    return await asyncio.to_thread(downscale_image, await _download_image(client, entity), size)


async def _download_image(client: ScopedClient, entity: Entity) -> bytes:
    content = bytearray()
    try:
        async with client.api.system.open_image(entity) as stream:
            async for chunk in stream.iter_any():
                content += chunk
                if len(content) > _MAX_DOWNLOAD_BYTES:
                    raise AddonError(f"The image of {entity.id} exceeds {_MAX_DOWNLOAD_BYTES:,} bytes.")
    except (RequestRejectedError, UnavailableError) as error:
        raise UnavailableError(
            f"{entity.id} returned no image; it may be turned off or offline. {error}"
        ) from None
    return bytes(content)


def downscale_image(content: bytes, size: int) -> bytes:
    """Return `content` as a JPEG of at most `size` pixels per side and at most `MAX_IMAGE_BYTES`."""
    try:
        with Image.open(BytesIO(content), formats=_INPUT_FORMATS) as source:
            if source.format == "JPEG" and max(source.size) <= size and len(content) <= MAX_IMAGE_BYTES:
                return content
            source.draft("RGB", (size, size))  # Makes the JPEG decoder work at a reduced resolution.
            if source.width * source.height > _MAX_PIXELS:
                raise AddonError(f"The image exceeds {_MAX_PIXELS:,} pixels.")
            source.thumbnail((size, size))
            oriented_image = ImageOps.exif_transpose(source).convert("RGBA")
    except OSError, Image.DecompressionBombError:
        raise AddonError("The image is damaged, or its format is not JPEG, PNG, WebP, GIF or BMP.") from None
    opaque_image = Image.new("RGB", oriented_image.size, "white")
    opaque_image.paste(oriented_image, mask=oriented_image)
    return _encode_jpeg(opaque_image)


def _encode_jpeg(image: Image.Image) -> bytes:
    """Reduce the resolution of `image` until its encoding fits in `MAX_IMAGE_BYTES`."""
    while True:
        output = BytesIO()
        image.save(output, "JPEG", quality=_JPEG_QUALITY)
        if output.tell() <= MAX_IMAGE_BYTES:
            return output.getvalue()
        reduced_size = max(image.size) * 3 // 4
        image.thumbnail((reduced_size, reduced_size))
