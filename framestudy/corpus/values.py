"""Values as people type them: groups, dates, and the `keep` and `recode` rules that use them."""

import datetime
import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import pandas as pd
from dateutil import parser

from framestudy.cells import cell
from framestudy.entities import unescape
from framestudy.errors import InputError, fold, refuse, suggest
from framestudy.settings import listed

DAY_OR_MONTH_FIRST = re.compile(r"(?<![\d./:\-])(\d{1,2})[./\- ]+(\d{1,2})[./\- ]+\d{2,4}(?!\d)")
PROSE = {"text", "keyword", "bill", "stage"}
EXCEL_DAY = re.compile(r"\d{5}(\.\d+)?")


def sameness(value: Any) -> str:
    """What values share that differ only in case or spaces."""
    return fold(cell(value)).replace(" ", "")


def unify(values: pd.Series) -> pd.Series:
    """Each value in its commonest spelling."""
    tidy = pd.Series([" ".join(cell(value).split()) for value in values], values.index, dtype=str)
    spellings: dict[str, str] = {}
    for value, _ in Counter(tidy).most_common():
        spellings.setdefault(sameness(value), value)
    return tidy.map({value: spellings[sameness(value)] for value in tidy.unique()}).astype(str)


def need_column(table: pd.DataFrame, column: str, key: str) -> pd.Series:
    if column not in table:
        raise InputError(
            f'`{key}`: there is no column "{column}". {suggest(column, table.columns)}'
        )
    return table[column]


def parse_dates(values: pd.Series, date_format: str | None = None) -> pd.Series:
    """Dates in the usual spellings. Whether day or month is first is read off the whole column."""
    if pd.api.types.is_datetime64_any_dtype(values):
        return values.dt.tz_localize(None)
    typed = values.map(cell).astype(str).str.strip()
    places = {value: where for where, value in typed[::-1].items() if value not in ("", "NA")}
    pairs = {v: (int(m[1]), int(m[2])) for v in places if (m := DAY_OR_MONTH_FIRST.search(v))}
    day_first, month_first = (any(pair[i] > 12 for pair in pairs.values()) for i in (0, 1))
    doubtful = [value for value, (first, second) in pairs.items() if first != second]
    if doubtful and day_first == month_first and not date_format:
        raise InputError(
            f'{places[doubtful[-1]]}: in dates such as "{doubtful[-1]}", day and month cannot be '
            'told apart. Give the format, as in `date_format: "%d/%m/%Y"` or "%m/%d/%Y".'
        )
    dates, faults = {}, []
    for value, where in reversed(places.items()):
        try:
            dates[value] = _date(value, date_format, day_first and value in pairs)
        except (ValueError, OverflowError):
            faults.append(
                f'{where}: "{value[:40]}" is not a date. Write it as 2017-12-07 or give '
                "`date_format:`; `date_format: none` leaves the column as text."
            )
    refuse(faults)
    return pd.Series([dates.get(value) for value in typed], values.index, dtype="datetime64[s]")


def _date(value: str, date_format: str | None, day_first: bool) -> datetime.date:
    if re.match(r"\d{4}-\d\d-\d\d(?!\d)", value) and not (date_format or "").startswith("%Y"):
        return datetime.date.fromisoformat(value[:10])
    if date_format:
        return _not_ahead(datetime.datetime.strptime(value, date_format).date(), value)
    if EXCEL_DAY.fullmatch(value):
        return datetime.date(1899, 12, 30) + datetime.timedelta(int(float(value)))
    no_year = datetime.datetime(4, 1, 1)
    date = parser.parse(value, default=no_year, dayfirst=day_first, ignoretz=True).date()
    if date.year < 1000 or re.fullmatch(r"\d{6}", value):
        raise ValueError(value)
    return _not_ahead(date, value)


def _not_ahead(date: datetime.date, value: str) -> datetime.date:
    """No text comes from the future, so the year 72 is 1972."""
    ahead = date.year > datetime.date.today().year and str(date.year) not in value
    return date.replace(year=date.year - 100) if ahead else date


def recode(values: pd.Series, mapping: Mapping[str, str | None]) -> pd.Series:
    new = {sameness(old): value or "" for old, value in mapping.items()}
    return values.map(lambda value: new.get(sameness(value), value)).astype(str)


def kept(table: pd.DataFrame, keep: Mapping[str, Any], date_format: str | None = None) -> pd.Series:
    """Which rows meet every rule."""
    meets = pd.Series(True, table.index)
    for column, rule in keep.items():
        if column == "min_words":
            if not isinstance(rule, int):
                raise InputError(f'`keep`: min_words is a whole number, not "{rule}".')
            meets &= table.text.map(lambda text: len(text.split())) >= rule
            continue
        values = need_column(table, "text" if column == "keyword" else column, "keep")
        if not isinstance(rule, Mapping):
            # Where some rows have just this value, "Liberal" does not mean "Liberal Democrats".
            exact = [] if column in PROSE else [p for p in listed(rule) if _is(values, p).any()]
            meets &= _is(values, exact) | _mentions(
                values, [p for p in listed(rule) if p not in exact]
            )
            continue
        for key, bound in rule.items():
            if key == "is":
                meets &= _is(values, bound)
            elif key in ("from", "to"):
                dates, period = parse_dates(values, date_format), _period(bound)
                meets &= dates >= period.start_time if key == "from" else dates <= period.end_time
            else:
                raise InputError(
                    f'`keep`: "{key}" is not a key. {suggest(key, ["from", "to", "is"])}'
                )
    return meets


def _is(values: pd.Series, wanted: Any) -> pd.Series:
    return values.map(sameness).isin([sameness(value) for value in listed(wanted)])


def _mentions(values: pd.Series, phrases: list) -> pd.Series:
    """Whole words in any case, so that "LP" does not keep "ALP". A * stands for any letters."""
    patterns = (r"\s*".join(map(re.escape, cell(phrase).split())) for phrase in phrases)
    pattern = re.compile(rf"(?<!\w)(?:{'|'.join(patterns)})(?!\w)".replace(r"\*", r"\w*"), re.I)
    return values.map(lambda value: bool(phrases and pattern.search(unescape(cell(value))))).astype(
        bool
    )


def _period(bound: Any) -> pd.Period:
    if re.fullmatch(r"\d{4}(-\d\d){0,2}", cell(bound)):
        with suppress(ValueError):
            return pd.Period(cell(bound))
    raise InputError(f'`keep`: "{bound}" is not a date. Write 2017, 2017-12 or 2017-12-07.')
