"""The deployed arena: PostgreSQL, Redis and Celery workers that play in Docker containers."""

import json
import os
import re
import shutil
import subprocess
from dataclasses import fields
from pathlib import Path
from secrets import token_hex

import pytest

from raurau_platform.core.settings import Settings
from support.arena import EXAMPLE, ROOT
from support.editor import InChromium, InFirefox, write_a_ranked_bot
from support.processes import free_port
from support.services import missing
from support.tunnel import tunnel

pytestmark = pytest.mark.slow

SCRAPE = """
import requests, sys
port, token = sys.argv[1:]
headers = {"Authorization": f"Bearer {token}"}
print(requests.get(f"http://127.0.0.1:{port}/metrics", headers=headers).text)
"""


def succeeds(*command):
    return shutil.which(command[0]) and not subprocess.run(command, capture_output=True).returncode


class Stack:
    def __init__(self):
        programs = (["docker", "compose"], ["docker-compose"])
        self.program = next((p for p in programs if succeeds(*p, "version")), None)
        if not self.program:
            missing("Docker Compose is not installed")
        self.name, self.port = f"raurau-test-{token_hex(4)}", free_port()
        self.environment = {
            **os.environ,
            "POSTGRES_PASSWORD": token_hex(16),
            "RAURAU_PORT": str(self.port),
            "RAURAU_SLOTS": "1",
            "RAURAU_RUN_SLOTS": "1",
        }

    def run(self, *command, **options):
        done = subprocess.run(
            command, cwd=ROOT, env=self.environment, text=True, capture_output=True, **options
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def compose(self, *arguments):
        return self.run(*self.program, "-p", self.name, "--env-file", os.devnull, *arguments)


@pytest.fixture
def stack():
    stack = Stack()
    if not succeeds("docker", "info"):
        missing("no Docker engine answers")
    yield stack
    print(stack.compose("logs", "--tail", "40"))
    stack.compose("down", "--volumes", "--rmi", "local", "--timeout", "1")


def soak_briefly(stack):
    """The smoke run of benchmarks/load/soak.py, beside the engine like a host's own shell."""
    socket = os.environ.get("DOCKER_SOCKET", "/var/run/docker.sock")
    beside = ["docker", "run", "--rm", "--network=host", "--pid=host", "--user=0"]
    beside += ["--cap-add=SYS_PTRACE", "--security-opt=apparmor=unconfined"]
    beside += [f"--volume={ROOT}:/project:ro", f"--volume={socket}:/var/run/docker.sock"]
    beside += [f"--env=RAURAU_PORT={stack.port}", f"--env=COMPOSE_PROJECT_NAME={stack.name}"]
    script = ["python", "/project/tests/support/scaled_down.py", "/project/benchmarks/load/soak.py"]
    small = ["SECONDS_PER_ROW=2", "GOOD_BOTS=0", "MISDEEDS=()", "1"]
    assert "HTTP statuses: {200:" in stack.run(*beside, f"{stack.name}-web", *script, *small)


@pytest.mark.timeout(900)
def test_the_editor_leads_to_a_ranked_bot_in_both_browsers(stack, page, firefox):
    stack.compose("up", "--build", "--detach", "--wait")
    web = stack.compose("ps", "--quiet", "web").strip()
    with tunnel(["docker", "exec", "--interactive", web, "python"], stack.port) as site:
        write_a_ranked_bot(InChromium(page), site, "ada")
        write_a_ranked_bot(InFirefox(firefox), site, "grace")
    assert "Traceback" not in stack.compose("logs", "worker", "scheduler", "web")


@pytest.mark.timeout(900)  # the first run builds two images
def test_a_user_signs_up_uploads_and_is_ranked(stack):
    stack.compose("up", "--build", "--detach", "--wait", "--scale", "worker=2")
    assert f"http://127.0.0.1:{stack.port}/welcome/" in stack.compose("logs", "web")

    # On the engine's own host network, since that need not be this process's.
    client = ["docker", "run", "--rm", "--interactive", "--network=host", f"{stack.name}-web"]
    journey = Path(__file__).with_name("compose_journey.py").read_text()
    arguments = ["python", "-", f"http://127.0.0.1:{stack.port}", EXAMPLE.read_text()]
    assert stack.run(*client, *arguments, input=journey) == "ranked\n"

    admin = "exec", "-T", "web", "raurau", "admin"
    stack.compose(*admin, "add-user", "root", "--role", "admin")
    token = stack.compose(*admin, "token", "root").strip()
    metrics = stack.run(*client, "python", "-c", SCRAPE, str(stack.port), token)
    assert 'seconds_count{code="303",method="POST",route="/upload"} 1.0' in metrics
    assert "raurau_scheduler_up 1.0" in metrics

    logs = stack.compose("logs", "worker", "scheduler", "web")
    assert "the clock is CPU time" in logs
    assert "Traceback" not in logs

    soak_briefly(stack)

    query = "SELECT label FROM arena"
    label = stack.compose("exec", "-T", "postgres", "psql", "-U", "raurau", "-Atc", query).strip()
    stack.compose("stop", "worker")
    assert label not in stack.run("docker", "ps", "--all", "--format", "{{.Labels}}")


def test_only_workers_get_the_socket_and_only_the_site_is_published():
    services = json.loads(Stack().compose("config", "--format", "json"))["services"]
    assert [name for name, s in services.items() if "docker.sock" in json.dumps(s)] == ["worker"]
    assert [name for name, s in services.items() if s.get("ports")] == ["web"]
    assert [name for name, s in services.items() if "healthcheck" not in s] == ["migrate"]


def test_compose_passes_on_every_setting():
    named = set(re.findall(r"RAURAU_(\w+):", (ROOT / "docker-compose.yml").read_text()))
    assert {field.name.upper() for field in fields(Settings)} - named == {"DATA"}
