from support.browser import browser, page  # noqa: F401
from support.firefox import firefox  # noqa: F401
