"""A real nginx that ends TLS before a site, set up as docs/hosting.md asks of a proxy."""

import shutil
import socket
import subprocess
from contextlib import contextmanager

from support.processes import Service, free_port, wait_for
from support.services import missing

CONFIGURATION = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path unused; uwsgi_temp_path unused; scgi_temp_path unused;
    server {{
        listen 127.0.0.1:{port} ssl;
        ssl_certificate certificate.pem;
        ssl_certificate_key key.pem;
        client_max_body_size 21m;
        location / {{
            proxy_pass {upstream};
            proxy_set_header X-Forwarded-For $remote_addr;
            proxy_set_header X-Forwarded-Proto $scheme;
        }}
    }}
}}
"""
MAKE_CERTIFICATE = (
    "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -keyout key.pem -out certificate.pem "
    "-subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1"
)


@contextmanager
def tls_proxy(folder, upstream):
    """Its URL. The certificate to trust is `folder / "certificate.pem"`."""
    program = shutil.which("nginx") or shutil.which("/usr/sbin/nginx") or missing("no nginx")
    port = free_port()
    subprocess.run(MAKE_CERTIFICATE.split(), cwd=folder, check=True, capture_output=True)
    (folder / "nginx.conf").write_text(CONFIGURATION.format(port=port, upstream=upstream))
    command = [program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
    with Service(command, folder / "nginx.log"):
        wait_for(lambda: _listens(port), "nginx to start")
        yield f"https://127.0.0.1:{port}"


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
