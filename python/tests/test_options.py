import json
import re
import runpy
import subprocess
import sys
from pathlib import Path

import gridmill
import numpy as np
import pytest
from gridmill import _native, _options, _view

JOBS = _native.jobs()


@pytest.mark.parametrize(
    ("job", "flag", "spellings"),
    [
        ("rect", "--min-size=4x6", [(4, 6), [4, 6], np.array([4, 6]), "4x6", "4:6"]),
        ("rect", "--aspect=1:2", [(1, 2), iter([2, 4]), "1:2"]),
        ("info", "--value=-1,254", [[-1, 254], (-1, "254"), "-1,254"]),
        ("info", "--threshold=0.5", [0.5, np.float32(0.5), "0.5"]),
        ("info", "--band=2", [2, "2", np.int8(2)]),
        ("info", "--shard=0/2", [(0, 2), "0/2"]),
        ("info", "--io=read", ["read"]),
        ("info", "--threads=2", [2, "2"]),
        ("square", "--algorithm=bitwise", ["bitwise"]),
        ("info", "--colour=254,254,254", [(254, 254, 254), "#fefefe", [(254,) * 3], ["#FEFEFE"]]),
        ("info", "--below=0.5", [0.5]),
        ("info", "--window=1,2,3x4", [(1, 2, 3, 4), "1,2,3x4"]),
        ("info", "--bbox=-1,0,2.5,3", [(-1, 0, 2.5, 3)]),
        ("info", "--at=20,30", [(20, 30)]),
        ("info", "--at=x=1.5,y=2", [{"y": 2, "x": 1.5}, "x=1.5,y=2"]),
        ("rect", "--min-size=0.6x0.9m", ["0.6x0.9m"]),
        ("circle", "--each=label,region", ["label,region", ("label", "region")]),
        ("circle", "--crs=wgs84", ["wgs84"]),
        ("fit", "--size=400x400", [400, (400, 400)]),
        ("forced", "--position=h8", ["h8", ["H8"], [(7, 7)]]),
        ("forced", "--nodes=1", [1]),
        ("omok", "--rule=renju", ["renju", "RENJU"]),
        ("omok", "--size=19", [19, "19"]),
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_every_spelling_means_the_flag(command, datasets, tmp_path, job, flag, spellings):
    paths = [datasets, tmp_path / "gone", tmp_path / "lost"]
    lines = command(job, *paths, flag, "--format=jsonl", status=None).splitlines()
    assert lines
    for value in spellings:
        table = gridmill.solve(job, paths, **{keyword(flag.partition("=")[0]): value})
        assert table.to_pylist() == [json.loads(line) for line in lines]


@pytest.mark.parametrize(
    ("job", "options"),
    [
        ("square", {"each": "region", "min_cells": 9, "top": 2, "count": True, "world": True}),
        ("rect", {"aspect": "5:3", "loose": True, "either_way": True, "each": "label"}),
        ("circle", {"world": True, "threshold": 1, "below": 255, "common": True}),
        ("fit", {"size": "4x9", "stride": 3, "share": 0.9, "either_way": True, "count": True}),
        ("fit", {"size": "4x9", "sample": 5, "seed": 3, "each": "region", "min_cells": 99}),
        ("fit", {"size": "4x9", "nearest": "20,20", "crs": "wgs84"}),
        ("info", {"each": "region", "min_cells": 9, "invert": True}),
        ("omok", {"moves": True, "details": True, "position": "h8"}),
        ("omok", {"standings": True}),
        ("omok", {"crosstable": True}),
        ("forced", {"every_ply": True, "rule": "freestyle"}),
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_options_go_together_as_flags_do(command, datasets, job, options):
    flags = [
        f"--{name.replace('_', '-')}={value}".removesuffix("=True")
        for name, value in options.items()
    ]
    lines = command(job, datasets, *flags, "--format=jsonl", status=None).splitlines()
    assert lines
    assert gridmill.solve(job, datasets, **options).to_pylist() == list(map(json.loads, lines))


def keyword(flag):
    return "from_" if flag == "--from" else flag[2:].replace("-", "_")


def test_none_and_false_are_absent(datasets):
    table = gridmill.solve("square", datasets, top=None, count=False, value=False, rule=None)
    assert table.equals(gridmill.solve("square", datasets))


def test_options_say_how_files_are_read(tmp_path):
    (tmp_path / "raw").write_bytes(bytes([1] * 24))
    assert gridmill.solve("rect", tmp_path / "raw", raw=(4, 6))["width"].to_pylist() == [6]
    np.save(tmp_path / "columns.npy", np.ones((3, 2, 1)))
    assert gridmill.solve("info", tmp_path / "columns.npy", stack=True).num_rows == 3
    (tmp_path / "game.sgf").write_bytes("(;GM[4]SZ[15]PB[吴镝];B[hh])".encode("gbk"))
    game = gridmill.solve("omok", tmp_path / "game.sgf", encoding="gbk", details=True)
    assert game["black"].to_pylist() == ["吴镝"]
    (tmp_path / "game.txt").write_text("h8 h9\n")
    assert gridmill.solve("omok", tmp_path / "game.txt", from_="sgf")["error"][0].is_valid


@pytest.mark.parametrize(
    ("job", "options", "error", "words"),
    [
        ("cube", {}, ValueError, "cube"),
        ("square", {"rule": "renju"}, ValueError, "square has no option 'rule'"),
        ("square", {"top": 0}, ValueError, "top=0"),
        ("square", {"top": True}, ValueError, "top=True"),
        ("square", {"count": "no"}, ValueError, "count=no"),
        ("square", {"threshold": float("nan")}, ValueError, "threshold=nan"),
        ("square", {"value": []}, ValueError, "value="),
        ("square", {"value": 1, "valid": True}, ValueError, "value cannot go with valid"),
        ("square", {"from_": "doc"}, ValueError, "from_=doc"),
        ("square", {"from_": "sgf"}, ValueError, "from_"),
        ("square", {"io": "fast"}, ValueError, "io=fast: expected one of 'auto'"),
        ("square", {"output": "a.csv"}, TypeError, "output"),
        ("rect", {"min_size": (1, 2, 3)}, ValueError, "min_size: .*three sides"),
        ("rect", {"aspect": (0, 1)}, ValueError, "aspect="),
        ("rect", {"loose": True}, ValueError, "loose.*aspect"),
        ("circle", {"min_cells": 5}, ValueError, "min_cells.*each"),
        ("circle", {"below": 5, "color": "#000000"}, ValueError, "below cannot go with colour"),
        ("circle", {"colour": [(1, 2, 3), "red"]}, ValueError, "colour=red"),
        ("circle", {"within": 5}, ValueError, "within=5"),
        ("fit", {}, ValueError, "needs the option 'size'"),
        ("fit", {"size": 2, "count": True, "sample": 3}, ValueError, "sample"),
        ("forced", {"position": [(1, 2, 3)]}, ValueError, "position="),
        ("omok", {"size": 99}, ValueError, "size"),
        ("omok", {"details": True, "summary": True}, ValueError, "details cannot go with summary"),
        ("omok", {"unique": True, "shard": (0, 2)}, ValueError, "shard cannot go with unique"),
    ],
)
def test_a_wrong_option_is_named_as_python_spells_it(tmp_path, job, options, error, words):
    with pytest.raises(error, match=words) as raised:
        gridmill.solve(job, tmp_path, **options)
    assert "--" not in str(raised.value)


def test_every_job_is_known(tmp_path):
    with pytest.raises(ValueError, match="the jobs are") as raised:
        gridmill.solve("", tmp_path)
    assert sorted(str(raised.value).partition("the jobs are ")[2].split(", ")) == sorted(JOBS)
    assert {"square", "forced"} <= set(JOBS)


@pytest.mark.parametrize("job", JOBS)
def test_every_flag_is_a_typed_option(command, job):
    flags = re.findall(r"^ {2,6}(?:-\w, )?(--[\w-]+)", command(job, "--help"), re.MULTILINE)
    names = set(map(keyword, flags)) - _options.COMMAND_ONLY
    assert names == set(_options.keywords(job)) - {"color"}
    needed = {"size": 2} if job == "fit" else {}
    for name in names:
        try:
            gridmill.solve(job, [], **{**needed, name: "?"})
        except (ValueError, OSError) as error:
            assert "has no option" not in str(error)


def test_the_type_hints_are_those_of_the_options():
    script = runpy.run_path(str(Path(__file__).parents[2] / "scripts/python_hints.py"))
    assert script["TARGET"].read_text() == script["source"](), "run scripts/python_hints.py"


def test_the_type_hints_of_an_array_are_its_keywords():
    for_bands = {"band", "every_band", "colour", "color"}
    assert set(_view.ArrayOptions.__annotations__) == set(_options.keywords("array")) - for_bands


CALLER = """
import gridmill, gridmill.dask
gridmill.solve("rect", "maps", min_size=(4, 6), top=3)
gridmill.solve("square", "maps", rule="renju")  # wrong
gridmill.dask.solve("omok", "games", size=(4, 6))  # wrong
gridmill.solve("fit", "maps", size=64, within=["a.png"], at={"x": 1.5, "y": 2})
gridmill.solve("fit", "maps")  # wrong
gridmill.read_grid("map.png", treshold=1)  # wrong
gridmill.largest_square([[1]], top=2)[0].side
gridmill.largest_square([[1]]).label  # wrong
gridmill.largest_circle([[1]], each="label")[0].label
"""


def test_mypy_checks_a_caller(tmp_path):
    (tmp_path / "caller.py").write_text(CALLER)
    done = subprocess.run(
        [sys.executable, "-m", "mypy", "python/gridmill", tmp_path / "caller.py"],
        cwd=Path(__file__).parents[2],
        check=False,
        capture_output=True,
        text=True,
    )
    refused = {int(line) for line in re.findall(r":(\d+): error", done.stdout)}
    lines = enumerate(CALLER.splitlines(), 1)
    assert refused == {number for number, line in lines if line.endswith("wrong")}, done.stdout
