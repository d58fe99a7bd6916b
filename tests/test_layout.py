"""The shape that docs/architecture.md describes. import-linter holds the layers."""

import ast
import re

from tests.support.product import ROOT

PACKAGE = ROOT / "crawler_project"
MODULES = [path for path in PACKAGE.rglob("*.py") if path.name != "__init__.py"]
SQL = re.compile(r"\b(SELECT|INSERT INTO|UPDATE|DELETE FROM|CREATE|PRAGMA|WHERE|SET|ORDER BY) ")


def has_sql(path):
    texts = (n.value for n in ast.walk(ast.parse(path.read_bytes())) if isinstance(n, ast.Constant))
    return any(isinstance(text, str) and SQL.search(text) for text in texts)


def test_sql_is_in_the_store_and_nowhere_else():
    assert {path.relative_to(PACKAGE).parts[0] for path in MODULES if has_sql(path)} == {"store"}


def test_files_stay_small():
    assert [path for path in MODULES if path.read_bytes().count(b"\n") > 350] == []


def test_the_tests_mirror_the_package():
    folders = {path.parent.name for path in (ROOT / "tests").glob("*/test_*.py")}
    assert folders == {path.parent.name for path in PACKAGE.glob("*/__init__.py")}


def test_the_architecture_names_every_folder_and_only_files_that_exist():
    named = set(re.findall(r"`([\w/]+(?:\.py|/))`", (ROOT / "docs/architecture.md").read_text()))
    assert [n for n in named if not ((PACKAGE / n).exists() or (ROOT / n).exists())] == []
    assert {f"{path.parent.name}/" for path in PACKAGE.glob("*/__init__.py")} <= named
