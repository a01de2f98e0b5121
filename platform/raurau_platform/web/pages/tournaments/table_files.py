"""What the forms for a class list and a gradebook share: a file that stays from step to step."""

import base64
import binascii
from functools import cached_property

from flask import request
from flask.typing import ResponseReturnValue
from flask_wtf.file import FileField
from wtforms import HiddenField

from raurau_platform.core.errors import Refused
from raurau_platform.core.names import shortened
from raurau_platform.grading.tables.opening import MAX_BYTES, NeedsChoice
from raurau_platform.tournaments.models import Tournament
from raurau_platform.web.pages.tournaments.common import page_context
from raurau_platform.web.rendering.forms import Form

# Flask takes no field that is much longer.
_PIECE = 400_000
_ACCEPTED = ".csv,.tsv,.txt,.xlsx,.xls,.ods,text/*"


def table_file_field(label: str) -> FileField:
    hint = "CSV, .xlsx, .xls or .ods, as your learning platform exports it."
    return FileField(label, description=hint, render_kw={"accept": _ACCEPTED})


class TableFileForm(Form):
    """The arena stores no such file. Each page carries it in hidden fields, and sends it again."""

    file = table_file_field("File")
    file_name = HiddenField(default="")
    encoding = HiddenField(default="")
    sheet = HiddenField(default="")

    @cached_property
    def contents(self) -> bytes:
        if self.file.data:
            self.file_name.data = shortened(self.file.data.filename, 200)
            self.encoding.data = self.sheet.data = ""
            return bytes(self.file.data.read(MAX_BYTES + 1))
        try:
            return base64.b64decode("".join(request.form.getlist("kept")))
        except (binascii.Error, ValueError):
            raise Refused("Choose the file again.") from None

    @property
    def reading(self) -> tuple[bytes, str, str]:
        """The file, with the encoding and the sheet that were chosen for it."""
        return self.contents, self.encoding.data or "", self.sheet.data or ""

    def kept_pieces(self) -> list[str]:
        text = base64.b64encode(self.contents).decode()
        return [text[start : start + _PIECE] for start in range(0, len(text), _PIECE)]

    def choice_page(self, tournament: Tournament, doubt: NeedsChoice) -> ResponseReturnValue:
        """Show how the file reads in each way. The choice is posted to the same address."""
        return self.page("tournaments/choose_reading.html", **page_context(tournament), doubt=doubt)
