"""Gives a column of text its type, when every one of its values agrees."""

from dataclasses import dataclass

from duckdb import DuckDBPyConnection

from shopclerk.analytics import sql
from shopclerk.data import in_any_language
from shopclerk.models.imports import DateOrder

VALUES_SAMPLED = 200
CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
# A leading zero, or more digits than a spreadsheet keeps, marks an id.
WHOLE = r"(0|[1-9]\d{0,14})"
AROUND_DIGITS = " ?[$€£¥] ?|[\u00a0\u202f]"
# What spreadsheets and programs write for a number or a time that is missing.
NO_VALUE = "(?i)n/?a|nan|nat|null|none|#[a-z/0]+[!?]?"
MOSTLY = 0.75


@dataclass(frozen=True)
class ColumnCast:
    type: str
    expression: str
    """Over `{0}`, and null for a value that does not fit."""
    order: DateOrder | None = None

    def of(self, value: str) -> str:
        return self.expression.replace("{0}", value)


def _number(kind: str, pattern: str, digits: str = "{0}") -> ColumnCast:
    test = f"regexp_full_match({{0}}, '-?{pattern}')"
    cast = f"CASE WHEN {test} THEN CAST({digits} AS {kind}) END"
    return ColumnCast(
        kind, cast.replace("{0}", f"regexp_replace({{0}}, '{AROUND_DIGITS}', '', 'g')")
    )


def _time(*days: str, order: DateOrder | None = None) -> ColumnCast:
    formats = ", ".join(sql.literal(day + clock) for day in days for clock in CLOCKS)
    # As written, where the year comes first or the time has an offset. Else by those formats.
    iso = r"CASE WHEN regexp_matches({0}, '^\d{4}[-/]\d\d?[-/]\d') THEN "
    iso += "TRY_CAST({0} AS TIMESTAMPTZ)::TIMESTAMP "
    spelled = f"try_strptime(replace({{0}}, ',', ''), [{formats}])"
    return ColumnCast("TIMESTAMP", f"{iso} WHEN year({spelled}) > 1900 THEN {spelled} END", order)


PLAIN_DAYS = in_any_language("analyst", "date_formats")
CASTS = (
    _number("BIGINT", WHOLE),
    _number("DOUBLE", rf"{WHOLE}(\.\d+)?([eE][-+]?\d\d?)?"),
    # A comma before exactly three digits could mark thousands, so such a column stays text.
    _number("DOUBLE", rf"{WHOLE}(,(\d\d?|\d{{4,}}))?", "replace({0}, ',', '.')"),
    _number("DOUBLE", r"(0|[1-9]\d?\d?)((,\d{3})*\.\d\d?)?", "replace({0}, ',', '')"),
    _number(
        "DOUBLE", r"(0|[1-9]\d?\d?)((\.\d{3})*,\d\d?)?", "replace(replace({0}, '.', ''), ',', '.')"
    ),
    _time(*PLAIN_DAYS),
    _time("%d/%m/%y", "%d/%m/%Y", "%d-%m-%Y", *PLAIN_DAYS, order="dmy"),
    _time("%m/%d/%y", "%m/%d/%Y", "%m-%d-%Y", *PLAIN_DAYS, order="mdy"),
)


def _counted(since: str, seconds: float, low: float, high: float) -> ColumnCast:
    number = "TRY_CAST({0} AS DOUBLE)"
    time = f"TIMESTAMP '{since}' + to_seconds(round({number} * {seconds}))"
    return ColumnCast("TIMESTAMP", f"CASE WHEN {number} BETWEEN {low} AND {high} THEN {time} END")


# A spreadsheet's days, and Unix seconds and milliseconds, each from about 2000 to 2050.
COUNTED_TIMES = (
    _counted("1899-12-30", 86_400, 36_500, 55_000),
    _counted("1970-01-01", 1, 9.4e8, 2.6e9),
    _counted("1970-01-01", 0.001, 9.4e11, 2.6e12),
)


def counted_time(connection: DuckDBPyConnection, table: str, column: str) -> ColumnCast | None:
    """For a column that is known to hold times, and has them as plain numbers."""
    for cast in COUNTED_TIMES:
        all_fit = f"SELECT bool_and({cast.of('v')} IS NOT NULL) FROM ({_values(table, column)})"
        if connection.execute(all_fit).fetchall() == [(True,)]:
            return cast
    return None


def fitting(connection: DuckDBPyConnection, table: str, column: str) -> list[ColumnCast]:
    """The first cast that fits, or both orders of day and month when nothing tells them apart."""
    values = _values(table, column)
    sample = connection.execute(f"{values} LIMIT {VALUES_SAMPLED}").fetchall()
    if not sample or not all(map(_may_be_typed, sample)):
        return []

    def fits(cast: ColumnCast, limit: str) -> bool:
        misfit = f"SELECT 1 FROM ({values} {limit}) WHERE {cast.of('v')} IS NULL LIMIT 1"
        return connection.execute(misfit).fetchone() is None

    found = []
    for cast in CASTS:
        if fits(cast, f"LIMIT {VALUES_SAMPLED}") and fits(cast, ""):
            found.append(cast)
            if cast.order is None:
                break
    return found


def odd_one_out(connection: DuckDBPyConnection, table: str, column: str) -> str | None:
    """A value that keeps a column of mostly numbers or dates from being typed."""
    values = _values(table, column)
    sample = connection.execute(f"{values} LIMIT {VALUES_SAMPLED}").fetchall()
    if sum(map(_may_be_typed, sample)) <= len(sample) / 2:
        return None
    plain = (cast for cast in CASTS if cast.order is None)
    typed = " OR ".join(f"{cast.of('v')} IS NOT NULL" for cast in plain)
    share = f"SELECT avg(({typed})::INT) FROM ({values} LIMIT {VALUES_SAMPLED})"
    if (connection.execute(share).fetchall()[0][0] or 0) < MOSTLY:
        return None
    found = connection.execute(f"FROM ({values}) WHERE NOT ({typed}) LIMIT 1").fetchone()
    return found[0] if found else None


def _may_be_typed(row: tuple[str, ...]) -> bool:
    return len(row[0]) < 40 and any(map(str.isdigit, row[0]))


def _values(table: str, column: str) -> str:
    name = sql.name(column)
    return f"SELECT {name} AS v FROM {table} WHERE NOT regexp_full_match({name}, '{NO_VALUE}')"
