"""Images and samplers."""

import ctypes
from typing import Literal

from numpy.typing import DTypeLike

from ._library import ARGUMENT, CONSTANTS, SAMPLER, TYPES, lib, new_handle
from .array import Memory, Shape, plain_dtype, shape_of, size_of
from .lifetime import owned
from .session import Session

ORDERS = {1: "R", 2: "RG", 4: "RGBA"}
Addressing = Literal["none", "clamp", "clamp_to_edge", "repeat", "mirrored_repeat"]


class Image(Memory):
    """Pixels that a kernel reads or writes as an `image2d_t` or an `image3d_t`.

    `Device.image` and `Device.empty_image` make one. Its shape is (height, width) for one channel,
    or else ([depth,] height, width, channels) with 1, 2 or 4 channels.
    """

    def __init__(self, session: Session, shape: Shape, dtype: DTypeLike, normalized: bool) -> None:
        sides, channel = shape_of(shape), plain_dtype(dtype)
        *extent, channels = sides + (1,) if len(sides) == 2 else sides or (0,)
        if len(extent) not in (2, 3) or channels not in ORDERS or size_of(sides, channel) == 0:
            raise ValueError(
                f"an image's shape is ([depth,] height, width[, 1, 2 or 4 channels]), not {sides}"
            )
        prefixes = {"u": "UNORM", "i": "SNORM"} if normalized else {"u": "UNSIGNED", "i": "SIGNED"}
        name = {"float16": "HALF_FLOAT", "float32": "FLOAT"}.get(
            channel.name, f"{prefixes.get(channel.kind)}_INT{8 * channel.itemsize}"
        )
        if f"PI_IMAGE_CHANNEL_TYPE_{name}" not in CONSTANTS:
            raise TypeError(
                f"no image has {'normalized ' if normalized else ''}channels of {channel}"
            )
        pixel = TYPES["pi_image_format"](
            CONSTANTS[f"PI_IMAGE_CHANNEL_ORDER_{ORDERS[channels]}"],
            CONSTANTS[f"PI_IMAGE_CHANNEL_TYPE_{name}"],
        )
        width, height, depth = [*reversed(extent), 0][:3]
        handle = new_handle(
            lib.pinion_allocate_image, session.handle, pixel, width, height, depth, None
        )
        super().__init__(session, sides, channel, handle)


class Sampler:
    """How a kernel reads an image, for a `sampler_t` parameter. `Device.sampler` makes one.

    `handle` is the `pi_sampler`, which is valid while this object lives.
    """

    def __init__(
        self, session: Session, normalized: bool, addressing: Addressing, linear: bool
    ) -> None:
        mode = CONSTANTS.get(f"PI_SAMPLER_ADDRESSING_MODE_{addressing.upper()}")
        if mode is None:
            raise ValueError(f"{addressing!r} is no way of addressing")
        filtering = "linear" if linear else "nearest"
        properties = (ctypes.c_uint64 * 7)(
            *(CONSTANTS["PI_SAMPLER_PROPERTIES_NORMALIZED_COORDS"], normalized),
            *(CONSTANTS["PI_SAMPLER_PROPERTIES_ADDRESSING_MODE"], mode),
            CONSTANTS["PI_SAMPLER_PROPERTIES_FILTER_MODE"],
            CONSTANTS[f"PI_SAMPLER_FILTER_MODE_{filtering.upper()}"],
        )
        handle, plugin = ctypes.c_void_p(), session.plugin
        context = lib.pinion_device_get_context(session.handle)
        plugin.check(plugin.piSamplerCreate(context, properties, ctypes.byref(handle)))
        self._text = f"{filtering}, {addressing}{', normalized' if normalized else ''}"
        self.handle = owned(self, plugin.piSamplerRelease, handle.value or 0)
        self._argument = ARGUMENT.pack(SAMPLER, self.handle, 0)
        self._session = session  # released after the sampler

    def __repr__(self) -> str:
        return f"<pinion.Sampler {self._text} on {self._session.id}>"
