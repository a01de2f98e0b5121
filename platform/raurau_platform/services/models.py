"""All tables. Importing a subject's models registers them."""

import raurau_platform.accounts.models
import raurau_platform.bots.models
import raurau_platform.drafts.models
import raurau_platform.ladders.models
import raurau_platform.matches.models
import raurau_platform.policy.models
import raurau_platform.practice.models
import raurau_platform.queue.models
import raurau_platform.runs.models
import raurau_platform.tournaments.models  # noqa: F401
from raurau_platform.storage.columns import Base

metadata = Base.metadata
