"""Split delimited text into rows.

The csv module either rejects a lone quotation mark or lets it swallow the rows that follow. Here a mark
quotes a cell only where the result is a sound row; anywhere else it is text.
"""

import re


class RowSplitter:
    def __init__(self, separator: str) -> None:
        self.separator = separator
        escaped = re.escape(separator)
        self._cell = re.compile(rf' *"((?:[^"]++|"")*+)" *(?={escaped}|\n|\Z)|([^{escaped}\n]*)')

    def row(self, text: str, position: int, width: int) -> tuple[list[str], int]:
        """The cells of the row that starts at `position`, and where it ends."""
        end = text.find("\n", position)
        line = text[position:end] if end >= 0 else text[position:]
        cells = line.split(self.separator)
        if '"' in line:
            quoted, quoted_end = self._quoted_row(text, position)
            if not self._marks_are_text(text[position:quoted_end], quoted, len(cells), width):
                return quoted, quoted_end
        return cells, position + len(line)

    def joined(self, cells: list[str]) -> str:
        """The row as standard CSV."""
        return self.separator.join('"' + cell.replace('"', '""') + '"' for cell in cells)

    def cells(self, line: str) -> list[str]:
        return self._quoted_row(line, 0)[0]

    def leaves_quote_open(self, line: str) -> bool:
        """Whether the line's row might go on in the next line."""
        return '"' in line and self._quoted_row(line + '\n"', 0)[1] > len(line)

    def _quoted_row(self, text: str, position: int) -> tuple[list[str], int]:
        cells = []
        while found := self._cell.match(text, position):
            cells.append(found[2] if found[1] is None else found[1].replace('""', '"'))
            position = found.end()
            if not text.startswith(self.separator, position):
                break
            position += 1
        return cells, position

    def _marks_are_text(self, row_text: str, quoted: list[str], plain_width: int, width: int) -> bool:
        """Whether two lone marks only seem to quote what lies between them."""
        if plain_width != width:
            return False
        # In prose a comma has a space after it; between cells it has none.
        is_prose = self.separator != "\t" and any(self.separator + " " in cell for cell in quoted)
        if "\n" not in row_text:
            return len(quoted) != width and not is_prose
        later_rows = [line.split(self.separator) for line in row_text.split("\n")[1:] if line]
        if len(quoted) != width or (self.separator == "\t" and all(len(row) == width for row in later_rows)):
            return True
        return not is_prose and all(len(row) == width and " " not in row[0] for row in later_rows)
