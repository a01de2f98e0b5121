"""A way for this machine's browsers to a site in a container, wherever the engine's network is."""

import socketserver
import subprocess
import threading
from contextlib import contextmanager, suppress

# Joins its standard streams to a port.
RELAY = """
import os, socket, sys, threading
site = socket.create_connection(("127.0.0.1", int(sys.argv[1])))
def send():
    while data := os.read(0, 65536):
        site.sendall(data)
    os._exit(0)
threading.Thread(target=send, daemon=True).start()
while data := site.recv(65536):
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()
"""


@contextmanager
def tunnel(python, port):
    """A local URL for a port that the command `python` can reach. Each connection starts one."""

    class Connection(socketserver.BaseRequestHandler):
        def handle(self):
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
            with subprocess.Popen([*python, "-c", RELAY, str(port)], **pipes) as relay:
                threading.Thread(target=self.send_to, args=(relay,), daemon=True).start()
                with suppress(OSError):
                    while data := relay.stdout.read(65536):
                        self.request.sendall(data)

        def send_to(self, relay):
            with suppress(OSError, ValueError), relay.stdin:
                while data := self.request.recv(65536):
                    relay.stdin.write(data)

    server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Connection)
    server.daemon_threads = True
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_address[1]}"
    finally:
        server.shutdown()
        server.server_close()
