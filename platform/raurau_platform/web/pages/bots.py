"""A bot's page, one's own bots, and what an owner can do with them."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from raurau_platform.bots.models import Bot, Version
from raurau_platform.bots.naming import rename_bot
from raurau_platform.bots.ownership import own_bot
from raurau_platform.bots.queries import bots_of
from raurau_platform.bots.tallies import style_of
from raurau_platform.bots.uploads import stored_bytes
from raurau_platform.core.errors import Forbidden, NotFound, Refused
from raurau_platform.core.names import NAME_LENGTH
from raurau_platform.ladders.leaderboard import (
    last_standings_of,
    rating_history,
    records_of,
    standings_of,
)
from raurau_platform.ladders.manage import ladder_named
from raurau_platform.ladders.models import Standing
from raurau_platform.ladders.participation import join_ladder, leave_ladder, participations
from raurau_platform.matches.queries import list_matches
from raurau_platform.policy.arena import the_arena
from raurau_platform.services import challenges, lifecycle
from raurau_platform.storage.columns import MAX_ID
from raurau_platform.storage.database import fetch
from raurau_platform.web.context import db, member, transaction, visitor
from raurau_platform.web.rendering.charts import rating_chart
from raurau_platform.web.rendering.forms import Form, done, page_number, whole_number
from raurau_platform.web.security import rate_limits as limits

blueprint = Blueprint("bots", __name__)

_RECENT_MATCHES = 10
_PROPOSED_OPPONENTS = 20


class ChallengeForm(Form):
    bot_id = whole_number("Your bot", 1, MAX_ID)
    opponent_id = whole_number("Opponent", 1, MAX_ID)


@blueprint.get("/me")
def mine() -> str:
    bots = bots_of(db(), member())
    return render_template(
        "bots/mine.html",
        bots=bots,
        standings={bot: last_standings_of(db(), bot) for bot in bots},
        participations={bot: participations(db(), bot.current_version) for bot in bots},
        arena=the_arena(db()),
        stored=stored_bytes(db(), member()),
        challenges_left=challenges.challenges_left(db(), member()),
    )


@blueprint.get("/bots/<int:bot_id>")
def bot(bot_id: int) -> str:
    found, user = fetch(db(), Bot, bot_id), visitor()
    ladder = ladder_named(db(), request.args.get("ladder", "duel"))
    last = next((s for s in last_standings_of(db(), found) if s.ladder is ladder), None)
    version = shown_version(found, request.args.get("version", type=int), last)
    losses = "losses" in request.args
    return render_template(
        "bots/bot.html",
        bot=found,
        version=version,
        ladder=ladder,
        participations=participations(db(), version),
        standing=next((s for s in standings_of(db(), version) if s.ladder is ladder), None),
        last_standing=last,
        chart=rating_chart(rating_history(db(), ladder, found)),
        records=records_of(db(), ladder, version, page_number()),
        style=style_of(db(), version),
        losses=losses,
        matches=list_matches(db(), bot_id=found.id, losses=losses, size=_RECENT_MATCHES),
        may_read=found.is_open_to(user),
        sparring_partners=_sparring_partners(found),
        challenges_left=challenges.challenges_left(db(), user) if user else 0,
        no_challenge=user and challenges.why_no_challenge(db(), user),
    )


@blueprint.post("/bots/<int:bot_id>/retire")
def retire(bot_id: int) -> ResponseReturnValue:
    with transaction() as session:
        lifecycle.retire(session, own_bot(session, member(), bot_id))
    return done(
        "The bot is retired. Go back to any version to have it play.",
        url_for("bots.bot", bot_id=bot_id),
    )


@blueprint.post("/bots/<int:bot_id>/rename")
def rename(bot_id: int) -> ResponseReturnValue:
    name, found = request.form.get("name", ""), fetch(db(), Bot, bot_id)
    try:
        with transaction() as session:
            rename_bot(session, own_bot(session, member(), found.id), name)
    except Forbidden:
        raise
    except Refused as error:
        flash(str(error), "error")
        return redirect(url_for(".bot", bot_id=bot_id, rename=name[: 2 * NAME_LENGTH]), 303)
    return done(
        "The bot is renamed. Upload its next version under the new name.",
        url_for("bots.bot", bot_id=bot_id),
    )


@blueprint.post("/bots/<int:bot_id>/ladders/<name>/leave")
def leave(bot_id: int, name: str) -> ResponseReturnValue:
    with transaction() as session:
        found = own_bot(session, member(), bot_id)
        leave_ladder(session, ladder_named(session, name), found)
    return done(f"The bot is off the ladder {name}.", url_for(".bot", bot_id=bot_id, ladder=name))


@blueprint.post("/bots/<int:bot_id>/ladders/<name>/join")
def join(bot_id: int, name: str) -> ResponseReturnValue:
    with transaction() as session:
        found = own_bot(session, member(), bot_id)
        join_ladder(session, ladder_named(session, name), found)
    return done(f"The bot is on the ladder {name}.", url_for(".bot", bot_id=bot_id, ladder=name))


@blueprint.post("/challenges")
@limits.challenges
def challenge() -> ResponseReturnValue:
    user = member()
    form: Form = ChallengeForm()
    if not form.validate():
        raise Refused("Choose one of your bots and an opponent.")
    with transaction() as session:
        match = challenges.challenge(session, user, form.bot_id.data, form.opponent_id.data)
    return redirect(url_for("matches.match", match_id=match.id), 303)


def shown_version(bot: Bot, number: int | None, last_standing: Standing | None = None) -> Version:
    """The one asked for, or else the one that plays. A bot that has stopped shows its last Elo."""
    if number is None:
        is_retired = bot.current_version.status == "retired"
        return last_standing.version if is_retired and last_standing else bot.current_version
    for version in bot.versions:
        if version.number == number:
            return version
    raise NotFound("This bot has no such version.")


def _sparring_partners(bot: Bot) -> list[Bot]:
    """The visitor's active bots and, for their own bot, others too."""
    user = visitor()
    if user is None or bot.active_version is None:
        return []
    partners = [own for own in bots_of(db(), user) if own.active_version]
    if bot.owner_id == user.id:
        partners = challenges.proposed_opponents(db(), _PROPOSED_OPPONENTS) + partners
    return [partner for partner in dict.fromkeys(partners) if partner is not bot]
