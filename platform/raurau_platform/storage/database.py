"""Connections and transactions.

Functions that change something take a session and never commit. Their caller (a page, a route,
a command or a job) owns the transaction: `with writing(session):` or `with database.write():`.
"""

import sys
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self, TypeVar

from sqlalchemy import URL, Connection, Engine, create_engine, event, func, make_url, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import (
    ArgumentError,
    DBAPIError,
    InterfaceError,
    InternalError,
    OperationalError,
)
from sqlalchemy.orm import Session, class_mapper

from raurau_platform.core.errors import NotFound, Refused
from raurau_platform.core.settings import Settings
from raurau_platform.storage.columns import MAX_ID, Base

Row = TypeVar("Row", bound=Base)

# The database is away, locked or full: nobody's fault, and worth another try. PostgreSQL's driver
# raises InternalError when the server has ended a frozen transaction, or has become read-only.
UNAVAILABLE = (OperationalError, InterfaceError, InternalError)


class _InterruptibleSession(Session):
    """A session that lets SystemExit and Ctrl-C through.

    A signal in mid-query makes the driver's clean-up fail, and that error would hide the signal's.
    """

    def __enter__(self) -> Self:
        self._handling = sys.exception()  # a process that is stopping still uses its database
        return self

    def __exit__(self, kind: Any, error: Any, traceback: Any) -> None:
        try:
            super().__exit__(kind, error, traceback)
        finally:
            while error is not None and error is not self._handling:
                if isinstance(error, SystemExit | KeyboardInterrupt):
                    raise error
                error = error.__context__


class Database:
    def __init__(self, url: URL, lock_seconds: int = 30, journal: str = "WAL") -> None:
        """`lock_seconds` is how long a writer waits for SQLite's lock, and `journal` its mode."""
        if url.get_backend_name() == "sqlite":
            self.engine = _sqlite_engine(url, lock_seconds, journal)
        else:
            self.engine = postgres_engine(url)

    @staticmethod
    def of(settings: Settings) -> "Database":
        return Database(database_url(settings))

    def read(self) -> Session:
        """A session, to use in a `with`."""
        return _InterruptibleSession(self.engine, expire_on_commit=False)

    @contextmanager
    def write(self) -> Iterator[Session]:
        with self.read() as session, writing(session):
            yield session

    def close(self) -> None:
        self.engine.dispose()


@contextmanager
def writing(session: Session) -> Iterator[Session]:
    """A transaction that may write. Rows that the session read before are read again."""
    session.rollback()
    session.expire_all()
    try:
        session.connection(execution_options={"writer": True})
        yield session
        session.commit()
    except BaseException:
        session.rollback()
        raise


def lock(session: Session, name: str, shared: bool = False) -> None:
    """Take a named lock until the transaction ends. Several holders can share a `shared` one.

    SQLite has one writer at a time, so there `writing` has already excluded all others.
    """
    if session.get_bind().dialect.name == "postgresql":
        take = func.pg_advisory_xact_lock_shared if shared else func.pg_advisory_xact_lock
        session.execute(select(take(zlib.crc32(name.encode()))))


def add_up(session: Session, table: type[Base], rows: Sequence[Mapping[str, Any]]) -> None:
    """Insert rows, or add their numbers to those of the rows with the same primary key."""
    if not rows:
        return
    keys = [column.name for column in class_mapper(table).primary_key]
    dialect = postgresql if session.get_bind().dialect.name == "postgresql" else sqlite
    insert = dialect.insert(table)
    sums = {n: getattr(table, n) + insert.excluded[n] for n in rows[0] if n not in keys}
    # In one order everywhere, or two workers could each hold a row that the other waits for.
    in_order = sorted(rows, key=lambda row: [row[key] for key in keys])
    session.execute(insert.on_conflict_do_update(index_elements=keys, set_=sums), in_order)


def fetch(session: Session, table: type[Row], id: int) -> Row:
    row = session.get(table, id) if 0 <= id <= MAX_ID else None
    if row is None:
        raise NotFound(f"There is no {table.__name__.lower()} {id}.")
    return row


def explain(error: DBAPIError) -> str:
    """Why the database cannot be used, in one line."""
    cause = str(error.orig).strip().partition("\n")[0]
    if "disk is full" in cause or "No space left" in cause:
        return "The arena's disk is full. Nothing was lost, and it goes on once there is room."
    return f"The database cannot be used just now: {cause}"


def database_url(settings: Settings) -> URL:
    if not settings.database_url:
        return sqlite_url(settings.sqlite_file)
    try:
        url = make_url(settings.database_url)
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgresql", "postgres"):
        raise Refused("The database URL must look like postgresql://USER:PASSWORD@HOST/NAME.")
    return url.set(drivername="postgresql+psycopg")


def sqlite_url(path: Path) -> URL:
    return URL.create("sqlite", database=str(path))


def _sqlite_engine(url: URL, lock_seconds: int, journal: str) -> Engine:
    engine = create_engine(url, connect_args={"timeout": lock_seconds}, hide_parameters=True)

    @event.listens_for(engine, "connect")
    def configure(connection: Any, record: object) -> None:
        connection.isolation_level = None  # the driver's own BEGIN comes too late to be safe
        for pragma in (f"journal_mode={journal}", "foreign_keys=ON", "journal_size_limit=33554432"):
            connection.execute(f"PRAGMA {pragma}")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        is_writer = connection.get_execution_options().get("writer")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if is_writer else "BEGIN")

    return engine


def postgres_engine(url: URL, **pool: Any) -> Engine:
    defaults = {"connect_timeout": 5, "tcp_user_timeout": 30_000}
    options: dict[str, Any] = {name: n for name, n in defaults.items() if name not in url.query}
    # PgBouncer gives each transaction any connection, which may lack a prepared statement.
    options["prepare_threshold"] = None
    try:
        engine = create_engine(
            url, connect_args=options, pool_pre_ping=True, hide_parameters=True, **pool
        )
    except ImportError:
        raise Refused('PostgreSQL needs its driver: pip install "psycopg[binary]"') from None

    @event.listens_for(engine, "connect")
    def configure(connection: Any, record: object) -> None:
        # A frozen or cut-off worker must not keep its row locks.
        connection.execute("SET idle_in_transaction_session_timeout = '30s'")
        connection.commit()

    return engine
