"""The crawls of one database: finding one by its name, making it, and migrating it."""

from crawler_project.errors import DowserError, UsageError
from crawler_project.store.formats.schema import FORMAT, check_format
from crawler_project.store.formats.upgrade import upgrade
from crawler_project.store.postgres.connection import CRAWL_LOCK, LEASE, NOW, PostgresDatabase
from crawler_project.urls.filenames import short_hash, slug

WORKER_SILENCE = 20  # seconds, after which a report no longer lists a worker
_REGISTRY = "public.dowser_crawls"


def choose_crawl(db: PostgresDatabase, name: str | None) -> tuple[str, int]:
    """This turns the connection to that crawl or to the only one, and gives its name and format."""
    crawls = _formats(db)
    if not crawls:
        raise UsageError(f"{db.where} holds no crawl.")
    if not name and len(crawls) == 1:
        (name,) = crawls
    if name is None or name not in crawls:
        raise UsageError(f"Choose a crawl in {db.where} with --name: {', '.join(crawls)}")
    check_format(crawls[name], f"The crawl {name}")
    db.schema = _schema_of(name)
    return name, crawls[name]


def prepare_crawl(db: PostgresDatabase, name: str) -> None:
    """This makes its tables, or brings them to today's format, in one transaction."""
    if _formats(db).get(name, 0) >= FORMAT:
        return
    db.schema = _schema_of(name)
    with db.transaction():
        # Several workers may start at once on an empty database.
        db.ask("SELECT pg_advisory_xact_lock(hashtext('dowser'))")
        db.run(f"CREATE TABLE IF NOT EXISTS {_REGISTRY} (name TEXT PRIMARY KEY, format INTEGER)")
        db.run(f'CREATE SCHEMA IF NOT EXISTS "{db.schema}"')
        found = _formats(db).get(name, 0)
        if found >= FORMAT:
            return
        if found:
            _refuse_while_in_use(db, name)
        upgrade(db, found)
        db.put(_REGISTRY, name=name, format=FORMAT)


def _refuse_while_in_use(db: PostgresDatabase, name: str) -> None:
    db.ask(f"SELECT pg_advisory_xact_lock({CRAWL_LOCK})")  # which its workers hold to write
    alive = db.run(f"SELECT name FROM workers WHERE seen_at > {NOW} - {LEASE} ORDER BY 1")
    if alive:
        raise DowserError(
            f"The crawl {name} must be migrated, but workers of an older Dowser are running: "
            f"{', '.join(worker for (worker,) in alive)}. Stop them first. "
            f"One that was killed counts as running for {LEASE} seconds."
        )


def live_workers(db: PostgresDatabase) -> list[tuple[str, int, int]]:
    """This gives the name of each, with its pages and its hosts."""
    return db.run(
        "SELECT name, pages, (SELECT count(*) FROM hosts WHERE worker = w.id) FROM workers w "
        "WHERE seen_at > ? ORDER BY name",
        (db.now() - WORKER_SILENCE,),
    )


def _formats(db: PostgresDatabase) -> dict[str, int]:
    exists = db.one(f"SELECT to_regclass('{_REGISTRY}')")
    return dict(db.run(f"SELECT name, format FROM {_REGISTRY} ORDER BY 1")) if exists else {}


def _schema_of(name: str) -> str:
    return f"dowser_{slug(name, 36)}_{short_hash(name, 8)}"
