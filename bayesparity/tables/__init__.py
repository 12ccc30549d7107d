"""Users' data files and printed tables. pandas is imported only when a data file is read."""

from typing import TYPE_CHECKING, Any

from bayesparity.tables.headings import plain_name
from bayesparity.tables.printed import PrintedCell, PrintedTable, parse_printed, read_printed
from bayesparity.tables.stdout import PrintedNumber, parse_printed_numbers

if TYPE_CHECKING:
    from bayesparity.tables.data import find_column, read_column, read_columns, read_data

__all__ = [
    "PrintedCell",
    "PrintedNumber",
    "PrintedTable",
    "find_column",
    "parse_printed",
    "parse_printed_numbers",
    "plain_name",
    "read_column",
    "read_columns",
    "read_data",
    "read_printed",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from bayesparity.tables import data

        return getattr(data, name)
