"""The calls on UB that dav-3510 lacks, declared only so that the library compiles. To reach one is `unsupported`."""

from __future__ import annotations

from collections.abc import Iterator

from cceinterp._cxx import wire
from cceinterp._spec.model import Intrinsic, Target


def replaces(intrinsic: Intrinsic | None) -> bool:
    """Whether `declarations` has it. Its operands may be registers, so they are left out."""
    return bool(intrinsic and intrinsic.pipe == "V" and intrinsic.unsupported and not intrinsic.returns)


def declarations(target: Target) -> Iterator[str]:
    for number, name in enumerate(wire.INTRINSIC_NAMES):
        if replaces(target.intrinsics.get(name)):
            yield f"template <auto..., class... A> __CCE_HIDDEN void {name}(A &&...) {{ __cce::call<void>({number}); }}"
    # The library reaches any built-in through the compiler's own namespaces too.
    everything = ", ".join(f"::{name}" for name in (*wire.INTRINSIC_NAMES, "abs", "sqrt"))
    yield f"namespace __cce_scalar {{ using {everything}; }}"
    yield "namespace bisheng::cce { using namespace ::__cce_scalar; }"
