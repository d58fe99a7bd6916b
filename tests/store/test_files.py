"""What differs on Windows, as far as it can be tried elsewhere."""

import os

import pytest

from crawler_project.store import files


@pytest.mark.parametrize(
    ("path", "extended"),
    [
        (r"C:\out\pages", r"\\?\C:\out\pages"),
        (r"\\server\share\out", r"\\?\UNC\server\share\out"),
        (r"\\?\C:\out", r"\\?\C:\out"),
    ],
)
def test_the_extended_form_of_a_path(path, extended):
    assert files.extended_form(path) == extended


def test_a_file_that_is_open_elsewhere_is_waited_for(tmp_path, monkeypatch):
    real, refusals = os.replace, [PermissionError, PermissionError]

    def replace(source, target):
        if refusals:
            raise refusals.pop()
        real(source, target)

    monkeypatch.setattr(os, "replace", replace)
    monkeypatch.setattr(files, "REPLACE_PATIENCE", 60)
    with files.replacing(tmp_path / "file", tmp_path / "scratch") as file:
        file.write(b"new")
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("file", b"new")]
