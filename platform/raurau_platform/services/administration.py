"""What an admin can do, from a page, the API or the command line. Each act goes on the record."""

from collections.abc import Mapping

from sqlalchemy.orm import Session

from raurau import Rules
from raurau_platform.accounts import links, tokens, users
from raurau_platform.accounts.models import User
from raurau_platform.bots.models import Bot
from raurau_platform.core.errors import Forbidden
from raurau_platform.core.settings import Settings
from raurau_platform.ladders import manage, seasons
from raurau_platform.ladders.models import Ladder
from raurau_platform.policy import arena
from raurau_platform.policy.models import QUOTAS, SIGN_UP_MODES
from raurau_platform.services import lifecycle, moderation
from raurau_platform.services.admin_log import mention, record_action
from raurau_platform.storage.database import fetch
from raurau_sandbox import Clock


def require_admin(user: User) -> None:
    if not user.is_admin:
        raise Forbidden("Only an admin of this arena can do that.")


class Admin:
    """An admin's actions, within the caller's transaction. With no `actor`, the command line's."""

    def __init__(self, session: Session, actor: User | None) -> None:
        self._session, self._actor = session, actor
        self.recorded = ""
        """The record's text for the last act."""

    def add_user(self, name: str, role: str, secret: str = "") -> tuple[User, str]:
        """Add a user, and return them with the secret of the link that sets their password."""
        user = users.add_user(self._session, name, None, role)
        self._record(f"Added the {role} {mention(user)}.")
        return user, links.make_link(self._session, user, secret)

    def set_role(self, user: User, role: str) -> None:
        moderation.set_role(self._session, user, role)
        self._record(f"Made {mention(user)} an {role}.")

    def suspend_user(self, user: User, suspended: bool) -> None:
        moderation.suspend_user(self._session, user, suspended)
        self._record(f"{_suspended(suspended)} the user {mention(user)}.")

    def issue_password_link(self, user: User, secret: str = "") -> str:
        self._record(f"Issued a password link for {mention(user)}.")
        return links.make_reset_link(self._session, user, secret)

    def make_token(self, user: User) -> str:
        self._record(f"Made an API token for {mention(user)}.")
        return tokens.make_token(self._session, user, "Made by an admin")

    def revoke_token(self, user: User, token_id: int) -> None:
        tokens.revoke_token(self._session, user, token_id)
        self._record(f"Revoked an API token of {mention(user)}.")

    def suspend_bot(self, bot_id: int, suspended: bool) -> Bot:
        bot = fetch(self._session, Bot, bot_id)
        lifecycle.suspend_bot(self._session, bot, suspended)
        self._record(f"{_suspended(suspended)} the bot {mention(bot)}.")
        return bot

    def add_ladder(self, name: str, rules: Rules, clock: Clock, share: int) -> Ladder:
        ladder = manage.add_ladder(self._session, name.strip(), rules, clock, share)
        self._record(f"Added the ladder {ladder.name}.")
        return ladder

    def tune_ladder(self, name: str, share: int, clock: Clock) -> Ladder:
        ladder = manage.ladder_named(self._session, name)
        manage.tune_ladder(ladder, share, clock)
        self._record(
            f"Tuned the ladder {name}. Share of worker time: {share}; "
            f"Seconds a game: {clock.per_game:g}; Seconds a decision: {clock.per_decision:g}; "
            f"Seconds to start: {clock.start:g}."
        )
        return ladder

    def pause_ladder(self, name: str, paused: bool) -> Ladder:
        ladder = manage.ladder_named(self._session, name)
        manage.pause_ladder(self._session, ladder, paused)
        self._record(f"{'Paused' if paused else 'Resumed'} the ladder {name}.")
        return ladder

    def end_season(self, name: str, number: int, settings: Settings) -> None:
        seasons.end_season(self._session, name, number, settings)
        self._record(f"Ended season {number} of the ladder {name}.")

    def set_sign_up(self, mode: str, code: str) -> None:
        arena.set_sign_up(self._session, mode, code)
        self._record(f"Set sign-up to “{SIGN_UP_MODES[mode]}”.")

    def set_quotas(self, quotas: Mapping[str, int]) -> None:
        """Change these quotas, and leave the others as they are."""
        policy = arena.the_arena(self._session)
        for name, value in quotas.items():
            setattr(policy, name, value)
        values = (f"{quota.label}: {getattr(policy, name)}" for name, quota in QUOTAS.items())
        self._record(f"Set the quotas. {'; '.join(values)}.")

    def _record(self, text: str) -> None:
        record_action(self._session, self._actor, text)
        self.recorded = text


def _suspended(suspended: bool) -> str:
    return "Suspended" if suspended else "Lifted the suspension of"
