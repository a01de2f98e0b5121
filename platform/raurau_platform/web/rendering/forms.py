"""What all forms share, and the fields for rules and clock that ladders and tournaments use."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import wtforms
from flask import flash, redirect, render_template, request
from flask_limiter import RateLimitExceeded
from flask_wtf import FlaskForm
from werkzeug import Response
from wtforms import FloatField, IntegerField, PasswordField, SelectChoice, SelectField
from wtforms.validators import InputRequired, NumberRange
from wtforms.widgets import NumberInput

from raurau import Rules
from raurau.cards import RANKS
from raurau_platform.accounts.users import PASSWORD_LENGTHS
from raurau_platform.core.errors import Refused
from raurau_platform.matches.models import CLOCK_RANGES
from raurau_platform.storage.columns import MAX_ID
from raurau_platform.storage.paging import MAX_PAGE
from raurau_platform.web.handling.errors import too_many_tries
from raurau_sandbox import Clock


class Form(FlaskForm):  # type: ignore[misc]
    """A form that shows a refusal beside what was typed:

    if form.validate_on_submit():
        with form.refusals(), transaction() as session:
            ...
            return done("Saved.", url_for(".somewhere"))
    return render_template("page.html", form=form), form.status
    """

    class Meta(FlaskForm.Meta):  # type: ignore[misc]
        csrf = False  # CSRFProtect has checked the request already

        def wrap_formdata(self, form: FlaskForm, formdata: object) -> object:
            """Flask-WTF would read JSON too, and hand the fields values that are not text."""
            return None if request.is_json else super().wrap_formdata(form, formdata)

    _refused_with = 400

    @contextmanager
    def refusals(self) -> Iterator[None]:
        try:
            yield
        except Refused as error:
            self.form_errors.append(str(error))
            self._refused_with = error.status
        except RateLimitExceeded:
            self.form_errors.append(too_many_tries())
            self._refused_with = 429

    @property
    def status(self) -> int:
        return self._refused_with if self.errors else 200

    def page(self, template: str, **context: object) -> tuple[str, int]:
        """A page that has no other form."""
        return render_template(template, form=self, **context), self.status


def done(message: str, path: str) -> Response:
    flash(message, "success")
    return redirect(path, 303)


def page_number(name: str = "page") -> int:
    return min(max(request.args.get(name, 1, type=int), 1), MAX_PAGE)


def page_cursor() -> int | None:
    cursor = request.args.get("cursor", type=int)
    return None if cursor is None else min(max(cursor, 0), MAX_ID)


def whole_number(label: str, low: int, high: int, **options: Any) -> IntegerField:
    # NumberRange overflows on a number that is too large for a float.
    filters = [lambda number: number if number is None or abs(number) <= MAX_ID else high + 1]
    checks = [InputRequired(), NumberRange(low, high)]
    return IntegerField(label, checks, filters=filters, **options)


def new_password(label: str) -> PasswordField:
    least, most = PASSWORD_LENGTHS[0], PASSWORD_LENGTHS[-1]
    return PasswordField(
        label,
        [InputRequired()],
        description=f"{least} to {most} characters.",
        render_kw={"autocomplete": "new-password", "minlength": least},
    )


def _seconds(name: str, label: str, hint: str) -> FloatField:
    checks, default = [InputRequired(), NumberRange(*CLOCK_RANGES[name])], getattr(Clock, name)
    return FloatField(label, checks, description=hint, default=default, widget=NumberInput("any"))


def _rank(label: str, default: str | None) -> SelectField:
    choices = [*map(SelectChoice, RANKS), SelectChoice("", "Off")]
    return SelectField(label, choices=choices, default=default, coerce=lambda rank: rank or "")


def playable_rules(**chosen: Any) -> Rules:
    try:
        return Rules(**chosen)
    except ValueError as error:
        raise Refused(f"These rules cannot be played: {error}.") from None


class RulesFields(wtforms.Form):
    """Use it as `rules = FormField(RulesFields)`, and draw it with `forms.fieldset(form.rules)`."""

    decks = whole_number("Decks", 1, 4, default=Rules.decks)
    hand_size = whole_number("Cards dealt", 7, 10, default=Rules.hand_size)
    draw_two = _rank("Draw two", Rules.draw_two)
    wish = _rank("Wish a suit", Rules.wish)
    reverse = _rank("Reverse", Rules.reverse)
    skip = _rank("Skip", Rules.skip)

    def to_rules(self, players: int) -> Rules:
        chosen: dict[str, Any] = {name: value or None for name, value in self.data.items()}
        return playable_rules(players=players, **chosen)


class ClockFields(wtforms.Form):
    """Use it as `clock = FormField(ClockFields)`."""

    per_game = _seconds("per_game", "Seconds a game", "CPU time for each game.")
    per_decision = _seconds(
        "per_decision", "Seconds a decision", "Added each time the bot is asked."
    )
    start = _seconds("start", "Seconds to start", "For imports and set-up.")

    def to_clock(self) -> Clock:
        return replace(Clock(), **self.data)
