"""Responses that a browser saves as a file."""

from io import BytesIO

from flask import Response, send_file


def download(data: bytes, filename: str, media_type: str) -> Response:
    return send_file(BytesIO(data), media_type, as_attachment=True, download_name=filename)
