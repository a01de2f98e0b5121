"""Which languages a tournament takes."""

from raurau_sandbox.uploads.languages import PYTHON, WEBASSEMBLY

ANY, WITH_SOURCE, PYTHON_ONLY = "any", "with-source", "python"
LANGUAGES = {ANY: "Any", WITH_SOURCE: "Any, with its source", PYTHON_ONLY: "Python only"}


def why_barred(languages: str, language: str) -> str:
    """Why a tournament with this setting refuses a bot in `language`. Empty if it takes it."""
    if languages == PYTHON_ONLY and language != PYTHON:
        return "this tournament takes only bots in Python."
    if languages == WITH_SOURCE and language == WEBASSEMBLY:
        return "this tournament asks for a module's source. Upload both in one zip."
    return ""
