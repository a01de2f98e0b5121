"""The program that opens a workbook for `workbooks.py`.

It has a process of its own, because a tiny file with one cell in a far corner makes a reader
allocate the whole sheet. It reads a task as JSON, and prints the sheets or the changed file.
"""

import base64
import io
import json
import sys
from contextlib import suppress

_MEMORY_BYTES = 512 << 20
_MAX_CELLS = 1_000_000


def read(file: io.BytesIO) -> bytes:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    workbook, sheets, cells = CalamineWorkbook.from_filelike(file), {}, 0
    for about in workbook.sheets_metadata:
        if about.visible == SheetVisibleEnum.Visible:
            sheet = workbook.get_sheet_by_name(about.name)
            cells += (sheet.total_height + 1) * (sheet.total_width + 1)
            if cells > _MAX_CELLS:
                raise MemoryError
            rows = [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False)]
            if any(map(any, rows)):
                sheets[about.name] = rows
    return json.dumps(sheets).encode()


def _text(cell: object) -> str:
    """A student's number is stored as 4711.0, and shown as 4711."""
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)


def write(file: io.BytesIO, sheet: str, column: int, numbers: list[tuple[int, float]]) -> bytes:
    sys.modules["numpy"] = None  # type: ignore[assignment]  # or its threads would fill the memory
    from openpyxl import load_workbook

    workbook = load_workbook(file, rich_text=True)
    for row, number in numbers:
        # The cell's own format could show the number rounded, or as a date or a percentage.
        workbook[sheet].cell(row + 1, column + 1, number).number_format = "General"
    workbook.save(saved := io.BytesIO())
    return saved.getvalue()


def main() -> None:
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):  # macOS refuses this limit
            resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_BYTES, _MEMORY_BYTES))
    task = json.load(sys.stdin)
    file = io.BytesIO(base64.b64decode(task.pop("file")))
    sys.stdout.buffer.write(write(file, **task) if task else read(file))


if __name__ == "__main__":
    main()
