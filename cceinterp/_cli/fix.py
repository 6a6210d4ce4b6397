"""cceinterp fix"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable
from functools import partial

from cceinterp._cli.program import add_program_arguments, chosen_options, chosen_program
from cceinterp._cli.script import describe_exception
from cceinterp._cli.terminal import UsageError, flush_output
from cceinterp._diagnostics.finding import Diagnostic, KernelError, listing, plural
from cceinterp._diagnostics.render import printable, styled_lines
from cceinterp._diagnostics.sources import display_path
from cceinterp._diagnostics.styled import write_styled
from cceinterp._machine.settings import configured
from cceinterp._mending.draft import ChangedMeanwhile
from cceinterp._mending.editable_files import EditableFiles
from cceinterp._mending.model.recorder import LONGEST
from cceinterp._mending.search import MOST_DRAFTS, Attempt, Search

_FINDINGS_SHOWN = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_program_arguments(parser)
    parser.add_argument("--write", action="store_true", help="apply the edits, in place of printing them as a diff")


def _run(arguments: argparse.Namespace, show: Callable[[Diagnostic], None]) -> str:
    """One run, in the process of a rerun. It says how the program failed, if it did."""
    options = {
        name: value for name, value in chosen_options(arguments).items() if name not in ("keep_going", "schedule")
    }
    try:
        with configured(whole_process=True, **options):
            chosen_program(arguments, show, has_input=False)()
    except KernelError as error:
        for diagnostic in error.diagnostics:
            show(diagnostic)
    except SystemExit as leaving:
        if leaving.code not in (None, 0):
            return f"exit status {leaving.code}" if isinstance(leaving.code, int) else str(leaving.code)
    except BaseException as error:
        return describe_exception(error)
    return ""


def search_for(arguments: argparse.Namespace) -> Search:
    """It has run the program as it is."""
    if "-" in arguments.files:
        raise UsageError("fix edits a file, so it cannot take the program from standard input")
    chosen_options(arguments)
    chosen_program(arguments, print)  # refuses a wrong call before anything runs
    return Search(partial(_run, arguments), EditableFiles(arguments.files, arguments.toolkit), arguments.schedule)


def _say(text: str) -> None:
    print(*map(printable, text.rstrip().split("\n")), sep="\n", file=sys.stderr)


def _show(attempt: Attempt, findings: list[Diagnostic]) -> None:
    attempt.draft.show(attempt.files)
    for finding in findings[:_FINDINGS_SHOWN]:
        write_styled([*styled_lines(finding), []], sys.stderr)


def _why_not(search: Search, attempt: Attempt) -> str:
    first = attempt.errors[0] if attempt.errors else None
    after = "once its synchronisation is mended, " * (attempt is not search.start and not attempt.faults)
    if first is None:
        return f"{after}the program fails by itself"
    if first not in attempt.faults:
        return f"{after}it has an error of another kind, {first.code}, which no synchronisation mends"
    if first.sites[0].core == "host":
        return "it edits only kernels, and this is the host's to wait for"
    if beyond := [where.file for site in first.sites for where in site.stack if not search.reach.holds(where.file)]:
        return f"the {first.code} is in {display_path(beyond[0])}, which is not in the program's folders"
    if first.details.get("cache") == "line":
        return "two cores store to one cache line, and which bytes belong to each is yours to choose"
    if first.details.get("scope") == "cross-core" and first.details.get("hazard") == "WAW":
        return "two cores write the same bytes, and no synchronisation can tell which of them should"
    if len(search.attempts) >= MOST_DRAFTS:
        return f"none of {MOST_DRAFTS} drafts runs clean, which is the limit"
    if not attempt.outcome.traces and attempt.outcome.launches and first.sites[0].pipe:
        return f"a block issues more than {LONGEST:,} instructions, which is the limit; run a smaller shape"
    return f"no edit that it knows mends this `{first.code}` finding"


def _give_up(search: Search) -> None:
    """It shows the draft that came furthest, unless that only has other findings than the program had."""
    codes = {finding.code for finding in search.start.errors}
    fair = [attempt for attempt in search.attempts if {finding.code for finding in attempt.errors} <= codes]
    attempt = min(fair, key=lambda attempt: len(attempt.errors))
    attempt = attempt if not attempt.faults or len(attempt.errors) < len(search.start.errors) else search.start
    _show(attempt, attempt.errors)
    if not attempt.errors:
        _say(f"{attempt.outcome.output}{attempt.outcome.failure}")
    if attempt is not search.start:
        _say("note: that is with the edits that it did find, so its lines may stand a little higher in your file")
    _say(f"cceinterp: nothing is changed: {_why_not(search, attempt)}")


def main(arguments: argparse.Namespace) -> int:
    search = search_for(arguments)
    if (best := search.best()) is None:
        _give_up(search)
        return 1
    if not best.outcome.launches:
        raise UsageError("the program launched no kernel, so nothing was checked")
    warnings, names = best.outcome.findings, listing(map(display_path, sorted(best.draft.edited) or [""]))
    _show(best, warnings)
    state = f"no error, and {plural(len(warnings), 'warning')} that it cannot mend," if warnings else "clean"
    proof = f"{state} under the schedules {listing(search.schedules)}"
    if not best.draft.edited:
        _say(f"cceinterp: nothing to change: {proof}")
        return 0
    if arguments.write:
        try:
            best.draft.save()
        except ChangedMeanwhile as changed:
            _say(f"cceinterp: nothing is written: {display_path(str(changed))} has changed since it was read")
            return 1
        except OSError as error:
            raise UsageError(f"cannot write {names}: {error.strerror}") from None
    elif sys.stdout.isatty() or not hasattr(sys.stdout, "buffer"):
        print(*(printable(line.decode(errors="replace").rstrip("\n")) for line in best.draft.diff(True)), sep="\n")
    else:
        sys.stdout.buffer.writelines(best.draft.diff(False))
    flush_output()
    for note in dict.fromkeys(best.notes):
        _say(f"note: {note}")
    cycles = f", in an estimated {plural(best.outcome.cycles, 'cycle')}" if best.outcome.cycles else ""
    done = f"mended {names}" if arguments.write else "with this diff, which --write applies"
    _say(f"cceinterp: {done}: {proof}{cycles}")
    return 0
