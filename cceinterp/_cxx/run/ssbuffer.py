"""dav-3510's SSBuffer, which the scalar units of one block share. To the machine it is GM that no cache covers."""

from __future__ import annotations

from sys import _getframe

import numpy as np

from cceinterp._cxx import wire
from cceinterp._machine.issue.scalar_unit import Issuer
from cceinterp._memory.dtypes import DTYPES, uint8
from cceinterp._memory.gm import GlobalArray
from cceinterp._memory.host_arrays import HostArray
from cceinterp._memory.pointer import Pointer

SPACE = wire.SPACES.index("ssbuf")
_BYTES = 3 << 10
_FIRST_ADDRESS = 12 << 40  # no allocation is there


def _elements(unit: Issuer, access: int, address: int, size: int) -> list[Pointer]:
    """Any type moves as an unsigned integer."""
    block, arrays = unit.core.block, unit.core.launch.sync.setdefault("ssbuffers", {})
    if block not in arrays:
        data = np.zeros(_BYTES, np.uint8)
        arrays[block] = GlobalArray("SSBuffer", HostArray(data, uint8, data), _FIRST_ADDRESS + block * 2 * _BYTES)
    dtype = DTYPES[f"uint{8 * DTYPES[wire.TYPES[access >> 8 & 255]].size}"]
    first = Pointer("gm", dtype, arrays[block].address + address % wire.SSBUFFER_WINDOW, arrays[block])
    return [first + n for n in range(size // dtype.size)]


def load(unit: Issuer, access: int, address: int, size: int) -> bytes:
    loaded = ((p, unit.call("ld_dev", (p, 0), {}, _getframe())) for p in _elements(unit, access, address, size))
    return b"".join(pointer.dtype.to_storage(value or 0).tobytes() for pointer, value in loaded)


def store(unit: Issuer, access: int, address: int, data: bytes) -> None:
    for n, pointer in enumerate(_elements(unit, access, address, len(data))):
        unit.call("st_dev", (int(np.frombuffer(data, pointer.dtype.storage)[n]), pointer, 0), {}, _getframe())
