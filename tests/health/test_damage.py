import tarfile

import pytest

from ethgraph.errors import EthgraphError
from ethgraph.health import damage
from ethgraph.health.status import status
from ethgraph.home import Home
from ethgraph.pipeline import backup as backups
from ethgraph.pipeline import chain_files
from ethgraph.pipeline.backup import backup, restore
from ethgraph.pipeline.publishing import publish
from ethgraph.state import overrides
from tests.tables import published_tables


def delete(file):
    file.unlink()


def empty(file):
    file.write_bytes(b"")


def halve(file):
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])


def overwrite(file):
    """Keeps the size and the headers."""
    data = file.read_bytes()
    start = len(data) // 3
    file.write_bytes(data[:start] + b"\xaa" * start + data[2 * start :])


def spoil(home, part, harm, promote):
    """Returns what names the harmed file in a message."""
    files = {
        "state": lambda: (home.state_file, "state.sqlite"),
        "warehouse": lambda: (home.warehouse_file, "warehouse.duckdb"),
        "published": lambda: (home.published_file.resolve(), "published/ethgraph.duckdb"),
        "landing": lambda: (next(home.landing.rglob("*.parquet")), "imports remove 1"),
        "model": lambda: (promote("forecaster"), "forecaster-first"),
    }
    file, name = files[part]()
    file.chmod(0o644)
    harm(file)
    return name


@pytest.mark.parametrize("harm", [delete, empty, halve, overwrite])
@pytest.mark.parametrize("part", ["state", "warehouse", "published", "landing", "model"])
def test_damage_is_named_and_never_backed_up(filled, promote, tmp_path, part, harm):
    name = spoil(filled, part, harm, promote)
    (found,) = damage.in_full(filled)
    assert name in found
    assert "\n" not in found

    target = tmp_path / "backups" / "home.tar"
    target.parent.mkdir()
    with pytest.raises(EthgraphError, match="no backup was made"):
        backup(filled, target)
    assert list(target.parent.iterdir()) == []

    problems = status(filled).problems
    if harm is delete or (harm is not overwrite and part != "landing"):
        assert any(name in problem for problem in problems)


def test_a_whole_home_has_no_damage_before_or_after_its_first_load(filled, promote, tmp_path, cli):
    promote("forecaster")
    assert damage.at_a_glance(filled) == damage.in_full(filled) == []
    new = Home(tmp_path / "new")
    cli(new, "init")
    assert cli(new, "check").stdout == f"Nothing in {new.root} is damaged.\n"


def test_check_gives_a_line_for_each_fault(filled, promote, cli):
    halve(promote("classifier"))
    promote("classifier", "second")
    delete(filled.warehouse_file)
    done = cli(filled, "check", check=False)
    warehouse, model = done.stderr.splitlines()
    assert done.returncode == 1
    assert "warehouse.duckdb is missing" in warehouse
    assert "classifier-first is damaged; only a rollback needs it, so delete it" in model


@pytest.mark.parametrize("part", ["state", "warehouse"])
def test_a_lost_store_comes_back_from_a_backup_or_from_the_file(filled, tmp_path, part):
    before, file = published_tables(filled), getattr(filled, f"{part}_file")
    backup(filled, tmp_path / "home.tar")
    away = file.rename(tmp_path / "away")
    with pytest.raises(EthgraphError, match="put the file back, or restore a backup"):
        publish(filled)
    restored = Home(tmp_path / "new")
    restore(restored, tmp_path / "home.tar")
    away.rename(file)
    for home in (filled, restored):
        publish(home)
        assert published_tables(home) == before
        assert len(overrides.current(home)) == 1
        assert damage.in_full(home) == []


@pytest.mark.parametrize("harm", [delete, halve])
def test_the_cures_of_the_published_file_and_of_landing_work(filled, harm):
    before = published_tables(filled)
    for part in ("published", "landing"):
        spoil(filled, part, harm, None)
    (item,) = chain_files.imported(filled)
    chain_files.remove(filled, [item.id])
    chain_files.import_files(filled, [item.path])
    publish(filled)
    assert damage.in_full(filled) == []
    assert published_tables(filled) == before


def test_a_backup_that_the_disk_garbles_is_never_named_or_restored(filled, tmp_path, monkeypatch):
    def garble(file):
        with tarfile.open(file) as archive:
            offset = archive.getmember("warehouse.duckdb").offset_data
        with file.open("r+b") as tar:
            tar.seek(offset)
            tar.write(b"garbled")

    good = tmp_path / "good.tar"
    backup(filled, good)
    garble(good)
    with pytest.raises(EthgraphError, match="not a whole backup"):
        restore(Home(tmp_path / "new"), good)

    monkeypatch.setattr(backups, "sync", garble)
    with pytest.raises(EthgraphError, match="did not store the backup as it was written"):
        backup(filled, tmp_path / "bad.tar")
    assert not (tmp_path / "bad.tar").exists()


def test_imports_and_backups_go_ahead_while_airflow_runs(filled, tmp_path):
    (item,) = chain_files.imported(filled)
    with filled.locks.airflow():
        chain_files.remove(filled, [item.id])
        chain_files.import_files(filled, [item.path])
        backup(filled, tmp_path / "home.tar")
    assert status(filled).transactions == 100
