"""Starts a bot with no confinement."""

import os
import sys
import threading
import time

from raurau.runtime.runner import serve


def die_with_parent() -> None:
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


if __name__ == "__main__":
    if sys.platform == "linux":
        from raurau.runtime.forking import fork_for_each_bot

        fork_for_each_bot()
    serve(die_with_parent)
