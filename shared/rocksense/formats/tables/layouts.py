"""The kinds of table that rocksense reads: their columns, the names that people give them, and their units."""

from dataclasses import dataclass
from typing import Literal

Sign = Literal["any", "not negative", "positive"]


@dataclass(frozen=True)
class Column:
    """A column that a layout knows.

    ``names`` are its usual headers, in any case and spacing. ``fallbacks`` are tried in turn where none of them is
    there. ``units`` holds the unit that numbers are converted to, or one for each quantity that the column may hold;
    a pure number has none. Where the file states no unit, the first is taken if the column's median then lies in
    ``usual``, and is asked for otherwise. Without ``usual`` the unit stays unknown.
    """

    key: str
    names: tuple[str, ...] = ()
    fallbacks: tuple[str, ...] = ()
    kind: Literal["text", "number", "time"] = "text"
    units: tuple[str, ...] = ()
    usual: tuple[float, float] | None = None
    #: The table must have this column.
    required: bool = False
    #: An empty cell is an error.
    filled: bool = False
    #: ">500" is a bound, not an error.
    bounds: bool = False
    sign: Sign = "any"
    #: Messages name a row by this column's cell.
    names_row: bool = False


@dataclass(frozen=True)
class Layout:
    """A ``series`` is a machine's log: its times may be a clock's. ``own_options`` are such as `--load-unit`."""

    name: str
    columns: tuple[Column, ...]
    series: bool = False
    own_options: bool = False

    def __getitem__(self, key: str) -> Column:
        return {column.key: column for column in self.columns}[key]

    def option(self, what: Literal["column", "unit"], key: str) -> str:
        """How a message spells the option that sets a column's header or unit."""
        return (
            f"`--{key}-{what}`" if self.own_options else f"`--{what}` {key}={'HEADER' if what == 'column' else 'UNIT'}"
        )


def _names(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(","))


_SPECIMEN = _names(
    "specimen, sample, specimen id, sample id, specimen no, sample no, specimen name, sample name, specimen number,"
    "sample number, 试样编号, 试件编号, 样品编号, 煤样编号, 试样, 试件, 样品, 煤样, 试样号, 试件号, 试样名称, 试件名称"
)
_ROW_NAME = _names("case, id, name, 编号, 名称, no, number, 序号")
_RECORDING = _names(
    "recording, recording file, recording path, ae file, 录音, 录音文件, 记录文件, 声发射文件, 波形文件"
)
_FILE = _names("file, file name, path, wav, audio, 文件, 文件名, 路径")
_SEAM = Column("seam", _names("seam, coal seam, seam name, seam no, 煤层, 煤层编号, 煤层名称, 煤层号"))


def _index(key: str, names: str, fallbacks: str, unit: str = "", usual: tuple[float, float] | None = None) -> Column:
    return Column(
        key,
        _names(names),
        _names(fallbacks),
        kind="number",
        units=(unit,) if unit else (),
        usual=usual,
        required=True,
        bounds=True,
        sign="not negative",
    )


def _seconds(key: str, names: str, sign: Sign, fallbacks: tuple[str, ...] = ()) -> Column:
    return Column(key, _names(names), fallbacks, kind="time", units=("s",), usual=(0, 1e5), sign=sign)


def _size(key: str, names: str) -> Column:
    return Column(key, _names(names), kind="number", units=("mm",), usual=(15, 500), sign="positive")


INDICES = Layout(
    "indices",
    (
        _index(
            "dt_ms",
            "dt, dynamic failure time, dynamic fracture time, dynamic damage time, duration of dynamic fracture,"
            "dynamic failure duration, duration of dynamic failure, 动态破坏时间, 动态破环时间, 動態破壞時間",
            "failure time, 破坏时间",
            "ms",
            (2, 1e5),
        ),
        _index(
            "wet",
            "wet, elastic energy index, elastic strain energy index, strain energy storage index, 弹性能量指数,"
            "弹性能指数, 弹性应变能指数, 彈性能量指數",
            "elastic energy, 弹性指数",
        ),
        _index(
            "ke",
            "ke, bursting energy index, impact energy index, burst energy index, 冲击能量指数, 冲击能指数,衝擊能量指數",
            "bursting energy, impact energy, 冲击指数",
        ),
        _index(
            "rc_mpa",
            "rc, ucs, σc, sigma c, uniaxial compressive strength, unconfined compressive strength,"
            "uniaxial compression strength, 单轴抗压强度, 單軸抗壓強度",
            "compressive strength, 抗压强度, 单轴强度",
            "MPa",
            (0.3, 300),
        ),
        Column(
            "grade",
            _names("published grade, actual grade, true grade, 实际等级"),
            _names(
                "grade, bursting liability, liability, liability grade, 冲击倾向性, 冲击倾向性等级, 冲击倾向等级,"
                "冲击倾向性类别, 鉴定结果, 等级, level, class, label, 类别"
            ),
        ),
        _SEAM,
        Column("sample", _SPECIMEN, _ROW_NAME, names_row=True),
    ),
)

SPECIMENS = Layout(
    "specimens",
    (
        Column("specimen", _SPECIMEN, _ROW_NAME, required=True, filled=True, names_row=True),
        Column("recording", _RECORDING, _FILE, required=True, filled=True),
        Column(
            "load_log",
            _names("load log, load file, load log file, load curve, 载荷文件, 荷载文件, 载荷记录, 荷载记录, 加载记录"),
            _names("curve, log, load, 载荷曲线, 曲线"),
            required=True,
            filled=True,
        ),
        _seconds("clock_offset_s", "clock offset, time offset, offset, 时钟偏移, 时间偏移, 时差, 偏移", "any"),
        _seconds("end_s", "end, end time, 结束时间, 终止时间, 结束", "positive"),
    ),
)

CLIPS = Layout(
    "clips",
    (
        Column("recording", _RECORDING, _FILE, required=True, filled=True),
        Column(
            "label",
            _names("label, crack type, 标签, 裂纹类型, 破裂类型"),
            _names("class, type, category, 类别, 类型"),
            required=True,
            filled=True,
        ),
        Column("specimen", _SPECIMEN),
        _seconds(
            "start_s",
            "start, start time, onset, onset time, 开始时间, 起始时间, 起点, 开始",
            "not negative",
            ("time", "时间"),
        ),
    ),
)

#: A list of test-machine files, with each specimen's size.
CURVES = Layout(
    "curves",
    (
        Column("specimen", _SPECIMEN, _ROW_NAME, names_row=True),
        Column(
            "curve",
            _names("curve, curve file, load curve, load log, 曲线, 曲线文件, 载荷文件, 荷载文件"),
            _FILE,
            required=True,
            filled=True,
        ),
        _size("diameter_mm", "diameter, dia, 直径"),
        _size("height_mm", "height, 高度, 高"),
        _size("width_mm", "width, 宽度, 宽"),
        _size("depth_mm", "depth, thickness, 厚度, 厚"),
        _SEAM,
        Column("index", _names("index, indices, for, test, 指标, 测试项目")),
    ),
)

LOAD_LOG = Layout(
    "load-log",
    (
        Column(
            "time",
            _names("time, elapsed time, test time, total time, running time, 时间, 试验时间"),
            _names("elapsed, t, seconds, zeit, prüfzeit, tiempo, temps, timestamp, date time, clock, x value, 时刻"),
            kind="time",
            units=("s",),
            filled=True,
        ),
        Column(
            "load",
            _names(
                "load, force, axial load, axial force, 载荷, 荷载, 负荷, 试验力, 力, 力值, 轴向力, 轴向载荷, 轴向荷载"
            ),
            _names(
                "standard force, compressive load, compressive force, tensile load, load cell, kraft, standardkraft,"
                "fuerza, carga, 轴力, axial stress, stress, compressive stress, tensile stress, 轴向应力, 应力,"
                "压力, f, p"
            ),
            kind="number",
            units=("kN", "MPa"),
            required=True,
            filled=True,
        ),
        Column(
            "displacement",
            _names("displacement, axial displacement, 位移, 轴向位移"),
            _names(
                "disp, axial deformation, deformation, 轴向变形, 变形, extension, compressive extension,"
                "compressive displacement, crosshead, stroke, position, travel, standard travel, weg, standardweg,"
                "desplazamiento, 横梁位移, 行程, axial strain, strain, compressive strain, 轴向应变, 应变"
            ),
            kind="number",
            units=("mm", "strain"),
        ),
    ),
    series=True,
    own_options=True,
)

LAYOUTS = {layout.name: layout for layout in (INDICES, SPECIMENS, CLIPS, CURVES, LOAD_LOG)}
