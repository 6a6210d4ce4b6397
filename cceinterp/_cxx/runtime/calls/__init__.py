"""The ACL calls, by the runtime's reference. Importing these modules fills the table."""

from cceinterp._cxx.runtime.calls import binaries, copies, memory, platform, streams
from cceinterp._cxx.runtime.calls.table import CALLS

__all__ = ["CALLS", "binaries", "copies", "memory", "platform", "streams"]
