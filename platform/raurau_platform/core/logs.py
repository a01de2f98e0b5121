"""The servers' own log."""

import logging


def start_logging(verbose: bool) -> None:
    logging.basicConfig(
        format="%(asctime)s %(levelname)-7s %(processName)s: %(message)s",
        datefmt="%Y-%m-%d %H:%M:%S",
    )
    for package in ("raurau_platform", "raurau_sandbox"):
        logging.getLogger(package).setLevel(logging.DEBUG if verbose else logging.INFO)
    # It warns of every stranger's request that is not HTTP.
    logging.getLogger("uvicorn.error").setLevel(logging.ERROR)
