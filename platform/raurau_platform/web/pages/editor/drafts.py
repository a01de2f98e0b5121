"""What the editor's script does with a draft: open, save, check, download and submit it."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from io import BytesIO
from typing import Any
from zlib import crc32

from flask import Response, request, url_for
from marshmallow import EXCLUDE, Schema, ValidationError
from marshmallow.fields import Dict, Integer, String
from marshmallow.validate import Length, Range, Regexp
from werkzeug.datastructures import FileStorage
from werkzeug.utils import secure_filename

from raurau_platform.bots.uploads import check_storage_quota
from raurau_platform.core.errors import Gone, NotFound, Refused
from raurau_platform.drafts.data import pack_data, replace_data
from raurau_platform.drafts.files import (
    BotFiles,
    check_file_name,
    check_texts,
    syntax_problems,
    unzip,
    zip_of,
)
from raurau_platform.drafts.saving import (
    Edit,
    delete_draft,
    draft_bytes,
    find_draft,
    own_draft,
    save_draft,
)
from raurau_platform.services.starters import data_files, load_starter
from raurau_platform.storage.columns import MAX_ID
from raurau_platform.web.context import NotSignedIn, db, member, settings, transaction, visitor
from raurau_platform.web.handling.downloads import download
from raurau_platform.web.handling.uploading import take_upload
from raurau_platform.web.pages.editor.common import editor_blueprint, on_editor_threads
from raurau_platform.web.security import rate_limits as limits

blueprint = editor_blueprint("editor_drafts")

_RANDOM_NAME = Regexp(r"[a-z0-9]{8,32}\Z")


class _Files(Schema):
    name = String(load_default="")
    files = Dict(keys=String(), values=String(), required=True)
    data_from = String(load_default="", validate=Length(max=200))


class _Save(_Files):
    owner = Integer(required=True)
    key = String(required=True, validate=_RANDOM_NAME)
    writer = String(required=True, validate=_RANDOM_NAME)
    base = Integer(required=True, validate=Range(0, MAX_ID))
    revision = Integer(required=True, validate=Range(1, MAX_ID // 2))


@blueprint.get("/files/<source>")
@on_editor_threads
def files(source: str) -> dict[str, Any]:
    """The files of a starter, an example, a version or a draft. Of data, sizes and checksums."""
    name, found = load_starter(db(), visitor(), source)
    if not found.texts:
        raise Refused(f"The code of {name} is too large for the editor. Use the command line.")
    kind, _, key = source.partition(":")
    return {
        "name": name,
        "files": found.texts,
        "data": _sizes(found.data),
        "checksums": {name: crc32(data) for name, data in found.data.items()},
        "revision": own_draft(db(), member(), key).revision if kind == "draft" else 0,
    }


@blueprint.post("/drafts")
def save() -> dict[str, Any]:
    user, body = member(), _body(_Save())
    if body["owner"] != user.id:  # somebody else has signed in, in another tab
        raise NotSignedIn
    edit = Edit(*(body[name] for name in ("key", "name", "files", "writer", "base", "revision")))
    data = {}
    if find_draft(db(), user, edit.key) is None:
        with suppress(NotFound, Gone):  # the typed code matters more than deleted data
            data = data_files(db(), user, body["data_from"])
    packed = zip_of(data)
    with transaction() as session:
        before = draft_bytes(session, user)
        draft = save_draft(session, user, edit, packed)
        if draft_bytes(session, user) > before:
            check_storage_quota(session, user)
    return {"key": draft.key, "name": draft.name, "revision": draft.revision}


@blueprint.delete("/drafts/<key>")
def delete(key: str) -> dict[str, Any]:
    user = member()
    with transaction() as session:
        delete_draft(session, user, key)
    return {}


@blueprint.post("/drafts/<key>/data")
@limits.uploads
def add_data(key: str) -> dict[str, Any]:
    """Add a data file, or replace the one of its name."""
    old, file = own_draft(db(), member(), key).data, request.files.get("file")
    if file is None or not file.filename:
        raise Refused("Choose a file to add.")
    check_file_name(file.filename)
    return _store_data(key, old, unzip(old) | {file.filename: file.read()})


@blueprint.delete("/drafts/<key>/data")
@on_editor_threads
def remove_data(key: str) -> dict[str, Any]:
    old = own_draft(db(), member(), key).data
    kept = {name: data for name, data in unzip(old).items() if name != request.args.get("name")}
    return _store_data(key, old, kept)


def _store_data(key: str, old: bytes, files: dict[str, bytes]) -> dict[str, Any]:
    user, new = member(), pack_data(files, settings().upload_limits)
    with transaction() as session:
        replace_data(session, user, key, old, new)
        if len(new) > len(old):
            check_storage_quota(session, user)
    return {"data": _sizes(files)}


def _sizes(files: Mapping[str, bytes]) -> dict[str, int]:
    return {name: len(data) for name, data in files.items()}


@blueprint.post("/syntax")
@on_editor_threads
@limits.syntax_checks
def syntax() -> dict[str, Any]:
    return {"problems": list(map(asdict, syntax_problems(_body(_Files())["files"])))}


@blueprint.post("/download")
@on_editor_threads
@limits.archives
def as_folder() -> Response:
    body = _body(_Files())
    folder = secure_filename(body["name"][:100]) or "bot"
    return download(_bot_files(body).zip(f"{folder}/"), f"{folder}.zip", "application/zip")


@blueprint.post("/submit")
@on_editor_threads
@limits.uploads
def submit() -> dict[str, Any]:
    member()
    body = _body(_Files())
    receipt = take_upload(FileStorage(BytesIO(_bot_files(body).zip()), "draft.zip"), body["name"])
    receipt.flash()
    return {"url": url_for("versions.version", version_id=receipt.version.id)}


def _body(schema: Schema) -> dict[str, Any]:
    try:
        body: dict[str, Any] = schema.load(request.get_json(), unknown=EXCLUDE)
    except ValidationError as error:
        raise Refused(f"The editor sent a bad {', '.join(error.messages)}. Reload it.") from None
    check_texts(body["files"])
    return body


def _bot_files(body: dict[str, Any]) -> BotFiles:
    return BotFiles(body["files"], data_files(db(), visitor(), body["data_from"]))
