"""The answer to `why`: the story, the inputs and the clues of one element."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from cceinterp._diagnostics.render import printable
from cceinterp._diagnostics.sites import Site
from cceinterp._diagnostics.sources import display_path, source_line
from cceinterp._history.why.clues import Clue, SlicedElement, clues
from cceinterp._history.why.events import QueryCache, Values
from cceinterp._history.why.names import Lines
from cceinterp._history.why.slices import MOST_INSTRUCTIONS, slice_of
from cceinterp._history.why.story import WIDTH, Story, inputs
from cceinterp._history.why.writers import Provenance

_MOST_CLUES = 3
_MOST_OTHERS = 24  # lines
_GUESSED = "The kernel's own code is not recorded, so a scalar is only matched, by its value, with a load before it."
_THREADS = (
    "What SIMT threads compute is not recorded, nor which thread loaded what. A stored value is only matched with an "
    "equal one that they loaded, or else put down to their loads from the same place in an array, or to all of them."
)


@dataclass(frozen=True, repr=False)
class Explanation:
    """How an element came to be. `str()` tells it; `sites` has every instruction that fed it, latest first."""

    __module__ = "cceinterp"

    text: str
    sites: list[Site]

    def __repr__(self) -> str:
        return self.text


def sliced_element(cache: QueryCache, value: Values) -> SlicedElement:
    found = slice_of(cache, value)
    return SlicedElement(cache, value, found, Lines(found.events))


def wrapped(text: str, indent: str = "") -> list[str]:
    return textwrap.wrap(
        text,
        WIDTH,
        initial_indent=indent,
        subsequent_indent=f"{indent}  ",
        break_on_hyphens=False,
        break_long_words=False,
    )


def _clue_lines(found: list[Clue], lines: Lines) -> Iterator[str]:
    """They are of one line."""
    clue = found[0]
    place, *callers = clue.event.places
    source = source_line(place.file, place.line).strip() or clue.event.name
    yield f"Look at {display_path(place.file)}:{place.line}: {source[:WIDTH]}{' ...' * (len(source) > WIDTH)}"
    yield from (line for each in found for line in wrapped(each.text, "    "))
    if callers and lines.is_shared(clue.event):
        yield "    called from " + ", ".join(f"{display_path(each.file)}:{each.line}" for each in callers[:3])


def _limits(sliced: SlicedElement) -> Iterator[str]:
    if any(event.by_threads for event in sliced.found.events):
        yield _THREADS
    elif sliced.found.guessed:
        yield _GUESSED
    if sliced.found.cut:
        yield f"Only the latest {MOST_INSTRUCTIONS:,} of the instructions that fed it were followed."
    if lost := next((leaf.values for leaf in sliced.found.leaves if leaf.source is Provenance.FORGOTTEN), None):
        if lost.tape.complete:
            yield (
                f"The oldest history is forgotten, to stay within {lost.tape.cap:,} bytes. Raise max_history_bytes, "
                "or run fewer blocks with ci.options(blocks=...)."
            )
        else:
            yield "Recording began in the middle of the launch. Start it under the debugger to have all of it."


def explain(sliced: SlicedElement, name: str, given: Sequence[Clue] | None = None) -> Explanation:
    """`given` stand in for the clues of the slice."""
    events = sliced.found.events
    rows = Story(sliced.cache, sliced.lines).tell(sliced.root, name)
    if events:
        launch = f"{events[0].tape.kernel}[{events[0].tape.blocks}]"
        rows[:0] = wrapped(
            f"In {launch} ({display_path(sliced.lines.file)}), each value above those that it is made of:"
        )
    if read := inputs(sliced.found.leaves, sliced.lines):
        heading = "In all it depends on" + ", as far as can be told" * sliced.found.guessed
        rows += [f"{heading}:", *(line for each in read for line in wrapped(each, "  "))]
    if others := list({event.line: event for event in events if event.line not in sliced.lines.named}.values()):
        more = f", and {len(others) - _MOST_OTHERS} more" * (len(others) > _MOST_OTHERS)
        rows += wrapped(f"It also passed {sliced.lines(others[:_MOST_OTHERS])}{more}.")
    rows += [line for limit in _limits(sliced) for line in wrapped(limit)]
    by_line: dict[object, list[Clue]] = {}
    for clue in (clues(sliced) if given is None else given)[:_MOST_CLUES]:
        by_line.setdefault(clue.event.line, []).append(clue)
    rows += [line for each in by_line.values() for line in _clue_lines(each, sliced.lines)]
    return Explanation(printable("\n".join(rows)), [event.site for event in events])


def explained(value: Values, name: str) -> Explanation:
    with QueryCache() as cache:
        return explain(sliced_element(cache, value), name)
