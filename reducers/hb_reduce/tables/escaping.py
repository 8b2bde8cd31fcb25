"""Escapes text that a spreadsheet would evaluate as a formula when it opens a CSV file."""

import re

from hb_reduce.tables.cells import PLAIN_NUMBER

_FORMULA = re.compile(r"'*+\s*+[-=+@]")


def escape_formula(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and not PLAIN_NUMBER.fullmatch(text) else text


def unescape_formula(text: str) -> str:
    return text[1:] if text.startswith("'") and escape_formula(text[1:]) == text else text
