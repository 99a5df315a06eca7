"""The keywords of each job, for type checkers. scripts/python_hints.py generates this file."""

from collections.abc import Sequence
from typing import Literal, Protocol, TypedDict, TypeVar, overload

from distributed import Client
from typing_extensions import Required, Unpack

from . import _options as o

Result_co = TypeVar("Result_co", covariant=True)
# fmt: off


class GridOptions(TypedDict, total=False):
    threshold: o.Number | None
    below: o.Number | None
    value: o.Number | Sequence[o.Number] | None
    colour: o.Colour | Sequence[o.Colour] | None
    valid: bool
    bits_set: int | Sequence[int] | None
    bits_clear: int | Sequence[int] | None
    invert: bool
    band: int | None
    every_band: bool
    stored: bool
    mosaic: bool
    common: bool
    common_files: bool
    fill_holes: int | None
    within: o.Paths | None
    exclude: o.Paths | None
    margin: o.Number | None
    window: o.CellBox | None
    bbox: o.MapBox | None
    at: o.Point | None
    raw: o.Size | None
    array: str | None
    stack: bool
    as_bands: bool
    split_bands: bool
    from_: str | None
    io: Literal["auto", "mmap", "read"] | None
    threads: int | None
    color: o.Colour | Sequence[o.Colour] | None


class GameOptions(TypedDict, total=False):
    rule: str | None
    size: int | None
    encoding: str | None
    position: o.Moves | None
    select: o.Path | None
    from_: str | None
    io: Literal["auto", "mmap", "read"] | None


class SquareOptions(GridOptions, total=False):
    count: bool
    algorithm: Literal["auto", "wavefront", "bitwise"] | None
    angle: o.Angle | None
    tolerance: float | None
    keep: str | Sequence[str] | None
    top: int | None
    each: o.Each | None
    min_cells: int | None
    world: bool
    crs: o.Crs | None
    cut: o.Path | None
    source: o.Path | None
    to: str | None
    shard: o.Shard | None


class RectOptions(GridOptions, total=False):
    min_size: o.Size | None
    aspect: o.Ratio | None
    either_way: bool
    loose: bool
    angle: o.Angle | None
    tolerance: float | None
    keep: str | Sequence[str] | None
    top: int | None
    each: o.Each | None
    min_cells: int | None
    world: bool
    crs: o.Crs | None
    cut: o.Path | None
    source: o.Path | None
    to: str | None
    shard: o.Shard | None


class CircleOptions(GridOptions, total=False):
    angle: o.Angle | None
    tolerance: float | None
    keep: str | Sequence[str] | None
    top: int | None
    each: o.Each | None
    min_cells: int | None
    world: bool
    crs: o.Crs | None
    shard: o.Shard | None


class FitOptions(GridOptions, total=False):
    size: Required[o.Size]
    stride: o.Size | None
    share: o.Number | None
    either_way: bool
    pack: bool
    cover: bool
    count: bool
    sample: int | None
    seed: int | None
    nearest: o.Point | None
    angle: o.Angle | None
    tolerance: float | None
    keep: str | Sequence[str] | None
    each: o.Each | None
    min_cells: int | None
    world: bool
    crs: o.Crs | None
    cut: o.Path | None
    source: o.Path | None
    to: str | None
    shard: o.Shard | None


class TrimOptions(GridOptions, total=False):
    each: o.Each | None
    min_cells: int | None
    world: bool
    crs: o.Crs | None
    cut: o.Path | None
    source: o.Path | None
    to: str | None
    shard: o.Shard | None


class BoxOptions(GridOptions, total=False):
    cube: bool
    min_size: o.Size | None
    world: bool
    each: o.Each | None
    min_cells: int | None
    cut: o.Path | None
    source: o.Path | None
    to: str | None
    shard: o.Shard | None


class ChessOptions(GridOptions, total=False):
    plan: bool
    shard: o.Shard | None


class OmokOptions(GameOptions, total=False):
    check: bool
    details: bool
    moves: bool
    unique: bool
    summary: bool
    standings: bool
    crosstable: bool
    by: Literal["opening", "next", "event", "rule"] | None
    threads: int | None
    shard: o.Shard | None


class InfoOptions(GridOptions, total=False):
    each: o.Each | None
    min_cells: int | None
    shard: o.Shard | None


class ForcedOptions(GameOptions, total=False):
    threes: bool
    depth: int | None
    every_ply: bool
    missed: bool
    min_length: int | None
    details: bool
    puzzles: o.Path | None
    nodes: int | None
    threads: int | None
    shard: o.Shard | None


class ByJob(Protocol[Result_co]):
    @overload
    def __call__(
        self, job: Literal["square"], paths: o.Paths,
        **options: Unpack[SquareOptions],
    ) -> Result_co: ...
    @overload
    def __call__(
        self, job: Literal["rect"], paths: o.Paths,
        **options: Unpack[RectOptions],
    ) -> Result_co: ...
    @overload
    def __call__(
        self, job: Literal["circle"], paths: o.Paths,
        **options: Unpack[CircleOptions],
    ) -> Result_co: ...
    @overload
    def __call__(
        self, job: Literal["fit"], paths: o.Paths,
        **options: Unpack[FitOptions],
    ) -> Result_co: ...
    @overload
    def __call__(
        self, job: Literal["trim"], paths: o.Paths,
        **options: Unpack[TrimOptions],
    ) -> Result_co: ...
    @overload
    def __call__(
        self, job: Literal["box"], paths: o.Paths,
        **options: Unpack[BoxOptions],
    ) -> Result_co: ...
    @overload
    def __call__(
        self, job: Literal["chess"], paths: o.Paths,
        **options: Unpack[ChessOptions],
    ) -> Result_co: ...
    @overload
    def __call__(
        self, job: Literal["omok"], paths: o.Paths,
        **options: Unpack[OmokOptions],
    ) -> Result_co: ...
    @overload
    def __call__(
        self, job: Literal["info"], paths: o.Paths,
        **options: Unpack[InfoOptions],
    ) -> Result_co: ...
    @overload
    def __call__(
        self, job: Literal["forced"], paths: o.Paths,
        **options: Unpack[ForcedOptions],
    ) -> Result_co: ...


class ByJobOnCluster(Protocol[Result_co]):
    @overload
    def __call__(
        self, job: Literal["square"], paths: o.Paths, client: Client | None = None,
        **options: Unpack[SquareOptions],
    ) -> Result_co: ...
    @overload
    def __call__(
        self, job: Literal["rect"], paths: o.Paths, client: Client | None = None,
        **options: Unpack[RectOptions],
    ) -> Result_co: ...
    @overload
    def __call__(
        self, job: Literal["circle"], paths: o.Paths, client: Client | None = None,
        **options: Unpack[CircleOptions],
    ) -> Result_co: ...
    @overload
    def __call__(
        self, job: Literal["fit"], paths: o.Paths, client: Client | None = None,
        **options: Unpack[FitOptions],
    ) -> Result_co: ...
    @overload
    def __call__(
        self, job: Literal["trim"], paths: o.Paths, client: Client | None = None,
        **options: Unpack[TrimOptions],
    ) -> Result_co: ...
    @overload
    def __call__(
        self, job: Literal["box"], paths: o.Paths, client: Client | None = None,
        **options: Unpack[BoxOptions],
    ) -> Result_co: ...
    @overload
    def __call__(
        self, job: Literal["chess"], paths: o.Paths, client: Client | None = None,
        **options: Unpack[ChessOptions],
    ) -> Result_co: ...
    @overload
    def __call__(
        self, job: Literal["omok"], paths: o.Paths, client: Client | None = None,
        **options: Unpack[OmokOptions],
    ) -> Result_co: ...
    @overload
    def __call__(
        self, job: Literal["info"], paths: o.Paths, client: Client | None = None,
        **options: Unpack[InfoOptions],
    ) -> Result_co: ...
    @overload
    def __call__(
        self, job: Literal["forced"], paths: o.Paths, client: Client | None = None,
        **options: Unpack[ForcedOptions],
    ) -> Result_co: ...
