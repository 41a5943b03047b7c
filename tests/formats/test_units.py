import subprocess
import sys

import numpy as np
import pint
import pytest

from rocksense.errors import InputError
from rocksense.formats.units import convert, factor

REGISTRY = pint.UnitRegistry()


@pytest.mark.parametrize(
    ("to", "spellings"),
    [
        ("s", {"MS": "ms", "µs": "us", "(min)": "minute", "小时": "hour"}),
        ("kN", {"KN": "kN", "MN": "MN", "mN": "mN", "lbs": "lbf", "kips": "kip", "kg": "kgf", "t": "tf", "daN": "daN"}),
        ("MPa", {"N/mm²": "MPa", "mpa": "MPa", "PSI": "psi", "ksi": "ksi", "kgf/cm^2": "kgf/cm^2", "atm": "atm"}),
        ("mm", {"in.": "inch", "μm": "um", "ft": "foot", "mil": "thou", "yard": "yard"}),
    ],
)
def test_factors_agree_with_pint(to, spellings):
    for written, name in spellings.items():
        assert factor(written, to) == pytest.approx(REGISTRY.Quantity(1, name).to(to).magnitude, rel=1e-12), written


def test_values_on_a_limit_stay_on_it():
    assert convert(np.array([0.05, 0.5, 1.001]), "s", "ms").tolist() == [50, 500, 1001]
    assert convert(np.array([7000.0, 10200.0]), "kPa", "MPa").tolist() == [7, 10.2]


@pytest.mark.parametrize("unit", ["kN", "blobs", "9**9**9**9", "", "degC", "ton", "nan", "a/nan"])
def test_a_wrong_unit_is_refused(unit):
    with pytest.raises(InputError, match="converts to MPa"):
        convert(np.ones(1), unit, "MPa")


def test_usual_units_and_options_load_nothing_slow():
    code = (
        "import sys, rocksense.formats.tables.options; assert 'numpy' not in sys.modules;"
        "from rocksense.formats.units import factor; factor('psi', 'MPa'); assert 'pint' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
