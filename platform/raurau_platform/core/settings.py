"""What an operator sets. Each field is a command-line option and a RAURAU_… variable."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from raurau_platform.core.errors import Refused
from raurau_sandbox import KINDS, MB, SandboxOptions, UploadLimits

_UPLOAD, _SANDBOX = UploadLimits(), SandboxOptions()


def setting(default: object, help: str, **limits: object) -> Any:
    return field(default=default, metadata={"help": help, **limits})


@dataclass(frozen=True, kw_only=True)
class Settings:
    data: Path = setting(Path("data"), "The folder that holds the SQLite database.")
    database_url: str = setting("", "A postgresql:// URL, to use instead of SQLite.")
    redis_url: str = setting("", "A redis:// URL. Redis wakes workers and counts rate limits.")
    verbose: bool = setting(False, "Also log every match.")
    health_file: str = setting("", "A file to touch every few seconds, for a health check.")

    host: str = setting("127.0.0.1", "The address to listen on. 0.0.0.0 lets other machines in.")
    port: int = setting(8000, "The port to listen on. 0 takes a free one.", min=0, max=65535)
    public_url: str = setting("", "Where users reach the site, such as https://arena.example.org.")
    proxies: int = setting(
        0,
        "How many reverse proxies are in front of the site. Not needed for one on this machine.",
        min=0,
        max=9,
    )
    published_on: str = setting(
        "", "In a container, the host's address on which the port is published. Compose sets it."
    )
    web_processes: int = setting(
        0, "How many processes serve the site. By default one for each core, up to 4.", min=0
    )
    people_per_address: int = setting(
        300, "How many people may share one IP address. The rate limits grow with it.", min=1
    )
    upload_mb: int = setting(
        _UPLOAD.sent // MB, "The largest upload in MB, as sent.", min=1, max=500
    )
    unpacked_mb: int = setting(
        _UPLOAD.unpacked // MB, "The largest upload in MB, once unpacked.", min=1, max=900
    )
    upload_files: int = setting(_UPLOAD.files, "The most files in an upload.", min=1)

    sandbox: str = setting(
        "auto",
        "How bots are confined. auto takes docker if it works, and otherwise jail.",
        choices=KINDS,
    )
    slots: int = setting(
        0, "How many matches play at once. By default one for each core, if memory allows.", min=0
    )
    run_slots: int = setting(
        0,
        "How many of the editor's runs play at once. By default --slots plus one, up to 8.",
        min=0,
    )
    bot_memory_mb: int = setting(
        _SANDBOX.memory_mb, "How many MB of memory a bot may use.", min=128
    )
    bot_image: str = setting(_SANDBOX.base_image, "The base image for the bots' containers.")
    docker_runtime: str = setting("", "Another container runtime for bots, such as runsc.")
    cgroup_root: Path = setting(_SANDBOX.cgroup_root, "Where the host's cgroups are mounted.")
    lease_seconds: int = setting(
        20, "How long a worker may be silent before its job is given to another.", min=1
    )

    rest_error: int = setting(
        10,
        "A version stops seeking ladder matches once its rating is known to within this many Elo.",
        min=0,
    )
    rest_games: int = setting(
        10_000, "A version also stops seeking ladder matches after this many games.", min=1
    )
    replay_mb: int = setting(
        2048,
        "How many MB of replays and logs to keep. The oldest go first. Tournaments' are all kept.",
        min=0,
    )

    @property
    def sqlite_file(self) -> Path:
        return self.data / "arena.sqlite3"

    @property
    def lacks_arena(self) -> bool:
        return not self.database_url and not self.sqlite_file.exists()

    def require_arena(self) -> None:
        """Refuse if there is no arena, so that a command in the wrong folder does not start one."""
        if self.lacks_arena:
            raise Refused(f"There is no arena in {self.data}. Name its folder with --data.")

    def make_data_folder(self) -> None:
        if not self.database_url:
            self.data.mkdir(mode=0o700, parents=True, exist_ok=True)

    def report_healthy(self) -> None:
        if self.health_file:
            Path(self.health_file).touch()

    @property
    def sandbox_options(self) -> SandboxOptions:
        return SandboxOptions(
            memory_mb=self.bot_memory_mb,
            runtime=self.docker_runtime or None,
            base_image=self.bot_image,
            cgroup_root=self.cgroup_root,
        )

    @property
    def upload_limits(self) -> UploadLimits:
        return UploadLimits(self.upload_mb * MB, self.unpacked_mb * MB, self.upload_files)

    @property
    def site_url(self) -> str:
        """The site's address, for links that are printed rather than shown on a page."""
        host = "127.0.0.1" if self.host in ("0.0.0.0", "::") else self.host
        host = f"[{host}]" if ":" in host else host
        return self.public_url.rstrip("/") or f"http://{host}:{self.port}"
