"""Admin pages: adding, tuning and pausing ladders, and ending their seasons."""

from flask import redirect, request, url_for
from flask.typing import ResponseReturnValue
from wtforms import FormField, StringField
from wtforms.validators import InputRequired

from raurau_platform.ladders import manage
from raurau_platform.web.context import db, settings
from raurau_platform.web.pages.admin.common import admin_action, admin_blueprint
from raurau_platform.web.rendering.forms import ClockFields, Form, RulesFields, whole_number

blueprint = admin_blueprint("admin_ladders")


class TuningForm(Form):
    share = whole_number(
        "Share of worker time",
        *manage.SHARE_RANGE,
        default=manage.USUAL_SHARE,
        description="Relative to the other ladders' shares.",
    )
    clock = FormField(ClockFields, "Clock")


class NewLadderForm(TuningForm):
    name = StringField("Name", [InputRequired()], description="Lower case, digits and hyphens.")
    players = whole_number("Players", 2, 8, default=2)
    rules = FormField(RulesFields, "Rules")


@blueprint.route("/ladders", methods=["GET", "POST"])
def ladders() -> ResponseReturnValue:
    form: Form = NewLadderForm()
    if form.validate_on_submit():
        with form.refusals():
            name, rules = form.name.data, form.rules.to_rules(form.players.data)
            with admin_action() as admin:
                admin.add_ladder(name, rules, form.clock.to_clock(), form.share.data)
            return redirect(url_for("admin_ladders.ladders"), 303)
    return form.page("admin/ladders.html", ladders=manage.all_ladders(db()))


@blueprint.route("/ladders/<name>", methods=["GET", "POST"])
def tune(name: str) -> ResponseReturnValue:
    ladder = manage.ladder_named(db(), name)
    form: Form = TuningForm(obj=ladder)
    if not form.validate_on_submit():
        return form.page("admin/ladder.html", ladder=ladder)
    with admin_action() as admin:
        admin.tune_ladder(name, form.share.data, form.clock.to_clock())
    return redirect(url_for("admin_ladders.ladders"), 303)


@blueprint.post("/ladders/<name>/pause")
def pause(name: str) -> ResponseReturnValue:
    with admin_action() as admin:
        admin.pause_ladder(name, bool(request.form.get("paused")))
    return redirect(url_for("admin_ladders.ladders"), 303)


@blueprint.post("/ladders/<name>/seasons/<int:number>/end")
def end_season(name: str, number: int) -> ResponseReturnValue:
    with admin_action() as admin:
        admin.end_season(name, number, settings())
    return redirect(url_for("admin_ladders.ladders"), 303)
