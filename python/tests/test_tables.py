import json

import duckdb
import gridmill
import pandas
import polars
import pyarrow.parquet
import pytest


def test_solve_gives_the_table_of_the_command(command, datasets):
    table = gridmill.solve("rect", datasets, top=2, min_size=(2, 3), world=False, threads=2)
    lines = command("rect", datasets, "--top=2", "--min-size=2x3", "--format=jsonl").splitlines()
    assert table.num_rows > 2
    assert table.to_pylist() == [json.loads(line) for line in lines]


@pytest.mark.parametrize(
    "job", [("omok", "details"), ("omok", "summary"), ("square", "world"), ("chess", "plan")]
)
@pytest.mark.filterwarnings("ignore:.*no map coordinates")
def test_solve_has_the_types_of_the_parquet_file(command, datasets, tmp_path, job):
    name, switch = job
    paths, parquet = [datasets, tmp_path / "gone"], tmp_path / "table.parquet"
    command(name, f"--{switch}", *paths, "-o", parquet, status=1)
    table = gridmill.solve(name, paths, **{switch: True})
    table.validate(full=True)
    assert table.equals(pyarrow.parquet.read_table(parquet))
    assert gridmill.solve(name, [], **{switch: True}).schema == table.schema


def test_a_long_table_comes_in_chunks(tmp_path):
    (tmp_path / "games.txt").write_text("h8\nh8 h8\nh8 ?\n" * 50_000)
    table = gridmill.solve("omok", tmp_path / "games.txt")
    table.validate(full=True)
    assert table["item"].num_chunks == 2
    assert table["item"].to_pylist() == list(range(150_000))
    assert table["moves"].to_pylist() == [1, 2, None] * 50_000
    assert table["winner"].to_pylist() == ["none", "black", None] * 50_000


def test_a_bad_file_is_a_row(tmp_path):
    assert "No such file" in gridmill.solve("omok", [tmp_path / "gone"])["error"][0].as_py()
    assert gridmill.solve("omok", []).num_rows == 0


def test_warnings_become_python_warnings(tmp_path):
    (tmp_path / "plain.txt").write_text("1 1\n1 1\n")
    with pytest.warns(UserWarning, match="no map coordinates"):
        gridmill.solve("square", tmp_path, world=True)


@pytest.mark.parametrize("job", [["omok", "--details"], ["square", "--world"], ["chess", "--plan"]])
def test_parquet_holds_the_values_of_the_csv(command, datasets, tmp_path, job):
    csv, parquet = tmp_path / "table.csv", tmp_path / "table.parquet"
    for output in csv, parquet:
        command(*job, datasets, tmp_path / "gone", "-o", output, status=1)
    expected = polars.read_csv(csv, schema=polars.read_parquet_schema(parquet)).rows()
    frame = pandas.read_parquet(parquet).astype(object)
    assert len(expected) > 2
    assert polars.read_parquet(parquet).rows() == expected
    assert duckdb.read_parquet(str(parquet)).fetchall() == expected
    assert list(map(tuple, frame.where(frame.notna(), None).values)) == expected


def test_parquet_is_typed_and_comes_in_row_groups(command, tmp_path):
    (tmp_path / "games.txt").write_text("h8\n" * 300_000)
    command("omok", tmp_path / "games.txt", "-o", tmp_path / "table.parquet")
    file = pyarrow.parquet.ParquetFile(tmp_path / "table.parquet")
    assert (file.metadata.num_rows, file.num_row_groups) == (300_000, 3)
    assert [str(field.type) for field in file.schema_arrow][:3] == ["string", "int64", "string"]
