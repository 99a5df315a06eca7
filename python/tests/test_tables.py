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


def test_a_bad_file_is_a_row_and_a_bad_option_is_an_exception(tmp_path):
    assert "No such file" in gridmill.solve("omok", [tmp_path / "gone"])["error"][0].as_py()
    assert gridmill.solve("omok", []).num_rows == 0
    with pytest.raises(ValueError, match="--rule"):
        gridmill.solve("square", tmp_path, rule="renju")
    with pytest.raises(ValueError, match="cube"):
        gridmill.solve("cube", tmp_path)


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
