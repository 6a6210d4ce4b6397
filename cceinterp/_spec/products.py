"""The vendor's names of chips, which users give where a target is wanted."""

from __future__ import annotations

import re

_PRODUCTS = {
    "dav-c220": r"910(b\w*|c|93\w*)|a[23]|(dav)?2201|davc220(vec|cube)",
    "dav-m200": r"310p\w*|(dav)?2002",
    "dav-3510": r"950\w*|91095\w*|a5",
}


def product_advice(name: str) -> str:
    """A sentence to follow a refusal, if `name` is a chip of one of the targets."""
    bare = re.sub(r"^(ascend|atlas)|[-_ ]", "", name.lower())
    return next(
        (f" That chip is the target {target}." for target, each in _PRODUCTS.items() if re.fullmatch(each, bare)), ""
    )
