"""Admin pages: who may sign up, the quotas, and the record of what admins did."""

from flask import redirect, render_template, url_for
from flask.typing import ResponseReturnValue
from wtforms import RadioField, SelectChoice, StringField

from raurau_platform.policy.arena import the_arena
from raurau_platform.policy.models import QUOTAS, SIGN_UP_MODES
from raurau_platform.services.admin_log import admin_actions, with_names
from raurau_platform.web.context import absolute_url, db
from raurau_platform.web.pages.admin.common import admin_action, admin_blueprint
from raurau_platform.web.rendering.forms import Form, page_cursor, page_number, whole_number

blueprint = admin_blueprint("admin")


class SignUpPolicyForm(Form):
    sign_up = RadioField(
        "Sign-up is", choices=[SelectChoice(*mode) for mode in SIGN_UP_MODES.items()]
    )
    sign_up_code = StringField(
        "Code", description="What people must type if sign-up is by code. Case is ignored."
    )


class QuotaForm(Form):
    active_bots = whole_number(*QUOTAS["active_bots"])
    code_mb = whole_number(*QUOTAS["code_mb"])
    challenges_per_day = whole_number(*QUOTAS["challenges_per_day"])
    run_minutes_per_hour = whole_number(*QUOTAS["run_minutes_per_hour"])


@blueprint.get("")
def policy() -> str:
    return _page()


@blueprint.post("/sign-up")
def change_sign_up() -> ResponseReturnValue:
    form: Form = SignUpPolicyForm()
    if form.validate():
        with form.refusals():
            with admin_action() as admin:
                admin.set_sign_up(form.sign_up.data, form.sign_up_code.data or "")
            return redirect(url_for("admin.policy"), 303)
    return _page(sign_up_form=form), form.status


@blueprint.post("/quotas")
def change_quotas() -> ResponseReturnValue:
    form: Form = QuotaForm()
    if not form.validate():
        return _page(quota_form=form), form.status
    with admin_action() as admin:
        admin.set_quotas(form.data)
    return redirect(url_for("admin.policy"), 303)


@blueprint.get("/record")
def record() -> str:
    page = admin_actions(db(), page_number(), page_cursor())
    texts = [with_names(db(), action.text) for action in page.items]
    return render_template("admin/record.html", page=page, texts=texts)


def _page(**forms: Form) -> str:
    arena = the_arena(db())
    saved = {
        "sign_up_form": SignUpPolicyForm(None, obj=arena),
        "quota_form": QuotaForm(None, obj=arena),
    }
    return render_template(
        "admin/policy.html", link=absolute_url(url_for("sign_in.sign_up")), **saved | forms
    )
