"""Starts a bot with no confinement."""

import os
import threading
import time

from raurau.runner import serve


def die_with_parent() -> None:
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


if __name__ == "__main__":
    serve(die_with_parent)
