"""The manual, the examples and the wheel: all that an author needs, from the arena itself."""

from flask import Blueprint, Response, abort, render_template, send_from_directory

from raurau_platform.core.distribution import build_wheel, shipped_folder, wheel_name
from raurau_platform.drafts.files import zip_of
from raurau_platform.services.starters import examples, load_example
from raurau_platform.web.context import absolute_url
from raurau_platform.web.handling.downloads import download, heavy
from raurau_platform.web.rendering import manual
from raurau_platform.web.rendering.highlighting import coloured

blueprint = Blueprint("docs", __name__)


@blueprint.get("/docs")
def contents() -> str:
    return render_template("docs.html", parts=manual.contents(), document=None)


@blueprint.get("/docs/<name>")
def page(name: str) -> str:
    document = manual.document(name)
    html = document.html
    if name == "tutorial":  # so that its commands can be run as they stand
        html = html.replace("https://arena.example.org", absolute_url(""))
        html = html.replace("raurau-VERSION-py3-none-any.whl", wheel_name())
    return render_template("docs.html", parts=manual.contents(), document=document, html=html)


@blueprint.get("/docs/examples")
def examples_page() -> str:
    """examples/README.md, with each bot's code and buttons added to the section of its name."""
    introduction, descriptions = manual.split_document("examples")
    return render_template(
        "examples.html",
        parts=manual.contents(),
        document=manual.document("examples"),
        introduction=introduction,
        descriptions=descriptions,
        paths=examples(),
        code={name: load_example(path).texts for name, path in examples().items()},
        coloured=coloured,
    )


@blueprint.get("/docs/images/<name>")
def image(name: str) -> Response:
    return send_from_directory(shipped_folder("docs") / "images", name)


@blueprint.get("/examples/<path:name>")
def example(name: str) -> Response:
    """A file as it is, or a bot's folder as a zip that can be uploaded."""
    folder, name = shipped_folder("examples"), name.rstrip("/")
    if name not in (path.name for path in folder.iterdir() if path.is_dir()):
        return send_from_directory(folder, name, mimetype="text/plain")
    files = {path.name: path.read_bytes() for path in (folder / name).glob("*.*")}
    return download(zip_of(files), f"{name}.zip", "application/zip")


@blueprint.get("/sdk/<name>")
@heavy
def wheel(name: str) -> Response:
    if name != wheel_name():
        abort(404)
    return download(build_wheel(), name, "application/zip")
