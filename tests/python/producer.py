"""A DLPack producer that can say anything about a NumPy array."""

import ctypes as c
from typing import Any

pointer_in = c.PYFUNCTYPE(c.c_void_p, c.py_object, c.c_char_p)(
    ("PyCapsule_GetPointer", c.pythonapi)
)


class Versioned(c.Structure):
    _fields_ = (
        ("major", c.c_uint32),
        ("minor", c.c_uint32),
        ("manager_and_deleter", c.c_void_p * 2),
        ("flags", c.c_uint64),
        ("data", c.c_size_t),
        ("device", c.c_int32),
        ("device_id", c.c_int32),
        ("ndim", c.c_int32),
        ("code", c.c_uint8),
        ("bits", c.c_uint8),
        ("lanes", c.c_uint16),
        ("shape", c.POINTER(c.c_int64)),
        ("strides", c.POINTER(c.c_int64)),
        ("byte_offset", c.c_uint64),
    )


class Altered:
    """Exports `array` with these fields of its `Versioned` replaced."""

    def __init__(self, array: Any, **fields: Any) -> None:
        self.array, self.fields = array, fields
        self.streams: list[int | None] = []

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.fields.get("device", 1), self.fields.get("device_id", 0)

    def __dlpack__(self, *, stream: int | None = None, **options: Any) -> Any:
        self.streams.append(stream)
        capsule = self.array.__dlpack__(**options)
        tensor = Versioned.from_address(pointer_in(capsule, b"dltensor_versioned"))
        for name, value in self.fields.items():
            setattr(tensor, name, value)
        return capsule
