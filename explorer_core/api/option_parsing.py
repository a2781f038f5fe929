"""From data and options, as keywords or as the texts of flags, to a Workspace and its prepared Dataset."""

import difflib
import inspect
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from explorer_core.api.snippet import keywords_for, options_for
from explorer_core.data.column_selection import OnlyWords
from explorer_core.data.columns import describe
from explorer_core.data.dataset import Dataset
from explorer_core.data.kinds.set_up import Question
from explorer_core.data.name_matching import near_miss, positions
from explorer_core.data.pivot import pivoted
from explorer_core.data.prepare import prepare
from explorer_core.data.texts.sentence_model import fetching
from explorer_core.data.transform import levels_in
from explorer_core.data.word_suggestions import adds_up
from explorer_core.errors import InputError
from explorer_core.options import Choice, Numbers, Option, Switch, Vocabulary, options_of
from explorer_core.phrases import listed, quoted
from explorer_core.readers.frames import as_file
from explorer_core.readers.table import ReadOptions, Table, number_text
from explorer_core.runtime.progress import finish_reporting
from explorer_core.spec import FILE, Preparation, Source, take_fields
from explorer_core.workspace.opening import open_table
from explorer_core.workspace.problem_builder import table_of
from explorer_core.workspace.project import is_project, read_project
from explorer_core.workspace.workspace import OPTIONS, Workspace

Function = TypeVar("Function", bound=Callable[..., Any])

KEYWORDS = {each.keyword: each for each in OPTIONS.values() if each.keyword}
FOR_READING = {name: KEYWORDS[name] for name in options_of(ReadOptions) if name in KEYWORDS}
FOR_LOADING = {name: KEYWORDS[name] for name in options_of(Preparation)} | FOR_READING


def specify(data: Any, options: Mapping[str, Any], as_flags: bool = False) -> tuple[Workspace, Dataset]:
    """Return the work that these options set up on a table or a project, with its prepared data.

    `options` are by keyword. With `as_flags` their values are the flags' texts, and messages name flags.
    """
    later = {name: options[name] for name in options if as_flags and KEYWORDS[name].type.needs_table}
    changes = stored({name: options[name] for name in options if name not in later}, KEYWORDS, as_flags)
    if as_flags and {"distances", "distance"} <= changes.keys():
        raise InputError("--distances gives the distances, so there is no --distance to choose.")
    file = as_file(data)
    if model := changes.get("text_model"):  # the user's own word, which a name in a project is not
        finish_reporting(fetching(model))
    work, known = read_project(file.blob.content, model) if is_project(file.blob.content) else (None, None)
    stored_source = source = work.spec.source if work else Source(FILE, file=file)
    if source.file and (reading := take_fields(ReadOptions, changes)):
        source = replace(source, file=source.file.with_reading(**reading))
    table = known.table_as_read if known and source == stored_source else table_of(source)
    changes |= _parsed_with_names(later, table)
    pins = changes.pop("pins", None)
    try:
        if work is None:
            work, dataset = open_table(source, table, changes)
        else:
            kind = changes.pop("kind", "auto")
            work = work.changed(source=source, **changes)
            dataset = prepare(table, work.spec.preparation)
            if kind not in ("auto", dataset.kind.name):
                raise InputError(f"A project keeps its kind, which is {quoted(dataset.kind.name)}.")
    except Question as question:
        raise asking(question, question.answers, as_flags) from None
    except OnlyWords as error:
        raise InputError(f"{error} {'Add --answers' if as_flags else 'Pass answers=True'}.") from None
    _check_words(work, dataset, changes)
    if changes.get("unit") and changes["unit"] not in (dataset.kind.units or ()):
        miles, distance = ("--miles", "--distance") if as_flags else ("miles", "distance")
        raise InputError(f"{miles} is a way to show km: it needs {distance} haversine.")
    if given := [name for name in ("radius", "cover") if changes.get(name) is not None]:
        if work.spec.problem.objective != "coverage":
            name = OPTIONS[given[0]].flag if as_flags else given[0]
            raise InputError(f"{name} counts only for coverage: {_written({'objective': 'coverage'}, as_flags)}.")
        if "radius" in given:
            work = work.changed(radius=changes["radius"] / work.display(dataset).per_distance)
    found = {} if pins is None else {"pins": _located(dataset, pins)}
    work = work.changed(preparation=dataset.preparation, **found)
    return _with_costs(work, dataset, changes), dataset


def _check_words(work: Workspace, dataset: Dataset, given: Mapping[str, Any]) -> None:
    """Raise an InputError if the words that were given are about columns that cannot have them."""
    dataset = dataset.with_words(work.view_options.words)
    outcome, total = given.get("outcome") and dataset.given_words.outcome, given.get("total_columns") or ()
    for name in (*dict(given.get("renamed", ())), *total, *filter(None, [outcome])):
        if name not in dataset.table_as_read.columns:
            dataset.table.position(name)
    if outcome and outcome not in (variable.name for variable in dataset.variables):
        raise InputError(f"The outcome, {quoted(outcome)}, must be a column of numbers or categories.")
    for name in total:
        numbers = dataset.table.numbers(name)[dataset.rows]
        if not (describe(dataset.table)[name].numeric and adds_up(numbers)):
            raise InputError(f"{quoted(name)} cannot be part of a total: it must hold amounts, few of them negative.")
    if given.get("total_is") and not dataset.words.total:
        raise InputError("No column is named like an amount: say which to add up with the option total.")


def _with_costs(work: Workspace, dataset: Dataset, given: Mapping[str, Any]) -> Workspace:
    """Complete the costs that were given: they ask for the median, and the distance cost is for the unit shown."""
    display = work.display(dataset)
    if not display.costs.existing_count and (given.get("closable") or given.get("running_cost") is not None):
        raise InputError("Only sites that exist can close or have a running cost: give them as fixed sites or pins.")
    if all(given.get(name) is None for name in ("opening_cost", "running_cost", "distance_cost")):
        return work
    if given.get("distance_cost") is not None or (display.options.distance_cost is None and display.per_distance != 1):
        work = work.changed(distance_cost=display.costs.rate * display.per_distance)
    return work if "objective" in given or display.options.minimises_money else work.changed(objective="median")


def stored(
    options: Mapping[str, Any], offered: Mapping[str, Option], as_flags: bool = False, known: Vocabulary = lambda _: ()
) -> dict[str, Any]:
    """Return the options by their fields' names and as those store them, or raise an InputError that names one."""
    changes = {}
    for keyword, value in options.items():
        if keyword not in offered:
            hint = "".join(f" Did you mean {near}?" for near in difflib.get_close_matches(keyword, offered, 1))
            raise InputError(f"There is no option {quoted(keyword)}.{hint}")
        declared = offered[keyword]
        changes[declared.name] = declared.parsed(value, known) if as_flags else declared.stored(value)
    return changes


def with_options(offered: Mapping[str, Option]) -> Callable[[Function], Function]:
    """Put these options into a function's signature, in place of `**options`, and its docstring, at `{options}`."""

    def document(function: Function) -> Function:
        signature = inspect.signature(function)
        parameters = [each for each in signature.parameters.values() if each.kind != each.VAR_KEYWORD]
        entries = []
        for keyword, declared in offered.items():
            if keyword not in signature.parameters:
                default = False if isinstance(declared.type, Switch) else declared.default
                parameters.append(inspect.Parameter(keyword, inspect.Parameter.KEYWORD_ONLY, default=default))
                words = (
                    f" : {{{', '.join(map(repr, declared.type.words))}}}" if isinstance(declared.type, Choice) else ""
                )
                entries.append(f"{keyword}{words}\n    {declared.help[0].upper()}{declared.help[1:]}.")
        function.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        function.__doc__ = inspect.cleandoc(function.__doc__ or "").replace("{options}", "\n".join(entries))
        return function

    return document


def asking(question: Question, answers: Mapping[str, Mapping[str, Any]], as_flags: bool) -> InputError:
    """Return a question as an error that lists the flags or keywords for each of these answers."""
    ways = (f"{label}: {_written(answer, as_flags)}." for label, answer in answers.items())
    return InputError(" ".join([str(question), *ways]))


def _written(changes: Mapping[str, Any], as_flags: bool) -> str:
    return f"add {options_for(changes)}" if as_flags else f"pass {keywords_for(changes)}"


def _parsed_with_names(texts: Mapping[str, Any], table: Table) -> dict[str, Any]:
    """Parse the flags that list columns, whose names may hold commas. Those of a spread table are its wide form's."""

    def known(column: str | None) -> Collection[str]:
        return table.columns if column is None else levels_in(table, column)

    changes = stored({name: texts[name] for name in texts if name == "pivot"}, KEYWORDS, True, known)
    table = pivoted(table, changes.get("pivot", ()))
    return stored(texts, KEYWORDS, True, known) | changes


def _located(dataset: Dataset, places: tuple[str | tuple[float, ...], ...]) -> tuple[tuple[float, ...], ...]:
    """Return pins as a Spec holds them. Each is given as a candidate's or a row's name, or a number for each column."""
    existing = list(map(tuple, dataset.fixed.values.tolist() if dataset.fixed else ()))
    for place in places:
        text = place if isinstance(place, str) else ",".join(map(number_text, place))
        if (pin := _pin(dataset, text)) in existing:
            raise InputError(f"{quoted(text)} is given twice as a site that exists.")
        existing.append(pin)
    return tuple(existing[len(existing) - len(places) :])


def _pin(dataset: Dataset, text: str) -> tuple[float, ...]:
    known = dataset.named_places
    (found,) = positions([text], known.names)
    if found >= 0 and known.names.count(known.names[found]) > 1:
        example = f"--pin={','.join(map(number_text, known.values[found].tolist()))}"  # "=", or a minus is an option
        raise InputError(
            f"Several places are called {quoted(text)}: pin one by its {listed(dataset.names)}, as in {example}"
        )
    if found >= 0:
        return tuple(known.values[found].tolist())
    metric = dataset.metric
    try:
        numbers = Numbers().stored(list(map(float, text.split(",")))) if metric.has_coordinates else ()
    except ValueError:
        numbers = ()
    if not numbers:
        raise InputError(f"The table has no place {quoted(text)} to pin. {near_miss(text, known.names)}")
    if len(numbers) != len(dataset.names):
        raise InputError(f"A pin is a name, or a number for each of {listed(dataset.names)}, not {quoted(text)}.")
    metric.validate([numbers], f"The pin {quoted(text)}")
    return numbers
