"""Outcomes from the columns of a sample table. No row is dropped: unknown outcomes are NaN."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from netsvm.errors import NetsvmError, examples
from netsvm.io.samples.column_values import (
    Value,
    as_numbers,
    as_text,
    column,
    has_value,
    place,
    value_key,
)
from netsvm.io.text.files import keeping_log
from netsvm.io.text.tables import name_key
from netsvm.logbook import Logbook

_EVENTS = {
    **dict.fromkeys(("1", "deceased", "dead", "died", "yes", "y", "true", "event"), 1.0),
    **dict.fromkeys(("0", "living", "alive", "no", "n", "false", "censored"), 0.0),
}
_STILL_AT_RISK = re.compile(r"^(0|n|no|ned|false)\b|alive|living|censor|lost|free|withdr")
_WORDS_THAT_SAY_WHICH = {"deceased", "dead", "died", "event", "living", "alive", "censored"}
_OPPOSITE_OF_EVENT = re.compile(r"cens(?![eu])|cnsr|^(is)?(alive|living|survived)$")
# Missing times go with the event if their shares differ by this much, at p < 0.001 by chi-square.
_UNEVEN_SHARE = 0.2
_CHI_SQUARE = 10.83


def binary_outcome(
    samples: pd.DataFrame, name: str, positive: list[Value], *, logbook: Logbook | None = None
) -> tuple[pd.Series, tuple[str, str]]:
    """Give 1 for the `positive` values and 0 for any other, with the two classes' names.

    Returns
    -------
    labels : Series of 0, 1 and NaN
    names : (negative, positive)
    """
    with keeping_log(logbook) as logbook:
        classes = class_outcome(samples, name, logbook=logbook)
        chosen, known = has_value(classes, positive, "positive"), classes.notna().to_numpy()
        positives, negatives = (sorted(set(classes[part])) for part in (chosen, known & ~chosen))
        if not negatives:
            raise NetsvmError(
                f"{place(classes)} has one class only: every sample has a `positive` value "
                f"({examples(positives)}). An outcome needs two."
            )
        if len(negatives) > 1:
            logbook.warn(
                f"Column {classes.name!r} has several values that are not positive, and they were "
                f"pooled as the negative class: {examples(negatives, 12)}. Use `filter` to leave "
                "out any that do not belong there."
            )
    labels = pd.Series(np.where(known, chosen, np.nan), index=samples.index, name=classes.name)
    return labels, (negatives[0] if len(negatives) == 1 else "other", " or ".join(positives))


def class_outcome(samples: pd.DataFrame, name: str, *, logbook: Logbook | None = None) -> pd.Series:
    """Give class names. Spellings that differ in case or spaces take the commonest of them."""
    texts = as_text(column(samples, name))
    usual: dict[str, str] = {}
    for text, _ in Counter(texts.dropna()).most_common():
        usual.setdefault(value_key(text), text)
    spellings = {text: usual[value_key(text)] for text in texts.dropna().unique()}
    changed = [f"{text} → {new}" for text, new in spellings.items() if text != new]
    with keeping_log(logbook) as logbook:
        if changed:
            logbook.note(
                f"Column {texts.name!r} spells a class in several ways: {examples(changed)}."
            )
    texts[:] = [spellings.get(text, np.nan) for text in texts]
    return texts


def survival_outcome(
    samples: pd.DataFrame,
    time: str | Sequence[str],
    event: str,
    *,
    event_values: list[Value] | None = None,
) -> pd.DataFrame:
    """Give the columns time and event (1, or 0 if censored), both NaN where either is unknown.

    Of several `time` columns, the first that is filled counts.
    """
    time_columns = [time] if isinstance(time, str) else list(time)
    times = _first_filled(samples, time_columns)
    cells = column(samples, event)
    if event_values is None:
        events = _usual_events(cells)
    else:
        events = np.where(cells.isna(), np.nan, has_value(cells, event_values, "event_values"))
    follow_up = pd.DataFrame({"time": times, "event": events}, index=samples.index)
    _refuse_uneven_gaps(follow_up, time_columns)
    follow_up.loc[follow_up.isna().any(axis=1)] = np.nan
    return follow_up


def competing_events(
    samples: pd.DataFrame, name: str, events: pd.Series, competing: str | list[Value] | None
) -> np.ndarray:
    """Mark those whose follow-up another event ended: by a column, or by values of `name`."""
    cells = column(samples, name)
    without_event = (events == 0).to_numpy()
    if isinstance(competing, str):
        return without_event & (_usual_events(column(samples, competing)) == 1)
    if competing:
        marked = has_value(cells, competing, "competing")
        if (marked & (events == 1)).any():
            raise NetsvmError(f"{place(cells)}: a value of `competing` also means the event.")
        return marked & without_event
    others = {value_key(text): text for text in as_text(cells)[without_event]}
    unclear = [text for key, text in others.items() if not _STILL_AT_RISK.search(key)]
    if competing is None and unclear and len(others) > 1:
        raise NetsvmError(
            f"{place(cells)} has {examples(others.values(), 12)} besides the event. If any of "
            f"{examples(unclear)} rules the event out, as death from another cause does, list it "
            "under `competing`. To count all as censored, set `competing: []`."
        )
    return np.zeros(len(cells), dtype=bool)


def _first_filled(samples: pd.DataFrame, names: list[str]) -> np.ndarray:
    times = np.full(len(samples), np.nan)
    for name in names:
        values = as_numbers(column(samples, name))
        negative = values[np.isnan(times) & (values < 0)]
        if len(negative):
            raise NetsvmError(
                f"{place(values)}, sample {negative.index[0]!r}: the time {negative.iloc[0]:g} is "
                f"negative ({len(negative):,} such times in all). Correct it, or write NA if it "
                "is unknown."
            )
        times = np.where(np.isnan(times), values, times)
    return times


def _refuse_uneven_gaps(follow_up: pd.DataFrame, time_columns: list[str]) -> None:
    """Leaving out the patients who have no time is fair only if that says nothing of the event."""
    known = follow_up[follow_up["event"].notna()]
    lacking = known["time"].isna().to_numpy()
    had_event = known["event"].to_numpy() == 1
    if len(set(lacking)) < 2 or len(set(had_event)) < 2:
        return
    difference = abs(lacking[had_event].mean() - lacking[~had_event].mean())
    chi_square = len(known) * np.corrcoef(lacking, had_event)[0, 1] ** 2
    if difference >= _UNEVEN_SHARE and chi_square > _CHI_SQUARE:
        raise NetsvmError(
            f"the time ({examples(time_columns)}) is missing for "
            f"{lacking[~had_event].sum():,} of the {(~had_event).sum():,} censored patients and "
            f"{lacking[had_event].sum():,} of the {had_event.sum():,} with an event, so the rest "
            "would be a biased cohort. If their times are in another column, list both, as in "
            "`time: [days_to_death, days_to_last_follow_up]`."
        )


def _usual_events(cells: pd.Series) -> np.ndarray:
    texts = as_text(cells)
    # cBioPortal puts the code before the word, as in 1:DECEASED.
    keys = {
        text: re.sub(r"^([01]):\D.*", r"\1", value_key(text)) for text in texts.dropna().unique()
    }
    remedy = "List the values of an event under `event_values`, and any others under `competing`."
    unknown = [text for text, key in keys.items() if key not in _EVENTS]
    if unknown:
        raise NetsvmError(
            f"{place(cells)}: it is not clear whether {examples(unknown)} means an event. "
            f"The column has {examples(keys, 12)}. {remedy}"
        )
    name = name_key(cells.name)
    reversed_name = _OPPOSITE_OF_EVENT.search(name) and "event" not in name
    if reversed_name and not set(keys.values()) <= _WORDS_THAT_SAY_WHICH:
        raise NetsvmError(
            f"{place(cells)}: by its name, this column may mark the patients who had no event. "
            f"It has {examples(keys)}. {remedy}"
        )
    return np.array([_EVENTS[keys[text]] if text in keys else np.nan for text in texts])
