"""What the editor's routes share."""

from flask import Blueprint, Response

from raurau_platform.web.handling.downloads import View


def on_editor_threads(view: View) -> View:
    """Mark a route that unpacks or parses files. It neither delays pages nor waits for reviews."""
    view.threads = "editor"  # type: ignore[attr-defined]
    return view


def editor_blueprint(name: str, prefix: str = "") -> Blueprint:
    """Routes under /write. A browser stores none of their answers, since they can hold drafts."""
    blueprint = Blueprint(name, __name__, url_prefix=f"/write{prefix}")

    @blueprint.after_request
    def never_store(response: Response) -> Response:
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    return blueprint
