"""Where a finding is."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class SourceLocation:
    """A place in the user's source. Columns count characters from 0; they are equal when unknown."""

    file: str
    line: int
    function: str = ""
    column: int = 0
    end_column: int = 0


@dataclass(frozen=True)
class LibraryCall(SourceLocation):
    """A place where the user's C++ calls the Ascend C library."""

    call: str = ""  # the function that it calls
    c_api: bool = False  # whether that is of the pointer-based C API
    polls: bool = False  # whether the innermost frame is one of the library's own polls
    folded: tuple[SourceLocation, ...] = ()  # the library's frames, innermost first

    def __hash__(self) -> int:
        """Stacks are keys on hot paths, so this leaves out most of the frames."""
        return hash((self.line, self.call, len(self.folded), self.folded and self.folded[0].line))


@dataclass(frozen=True)
class Site:
    """An instruction that a finding involves."""

    file: str
    line: int
    intrinsic: str
    pipe: str
    core: str
    label: str = ""  # its part in the finding
    instruction: int = 0  # its number in the launch, in issue order from 1
    stack: tuple[SourceLocation, ...] = ()  # from this line out to the kernel function
    call: str = ""  # with its arguments' values; shown where the source cannot be had
