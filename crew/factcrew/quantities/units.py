"""Which words are units, and conversion between them by Pint.

Pint would read "in", "a" and "at" as units, so the spellings that count in prose are listed here.
"""

import re
import threading
from functools import cache
from typing import Any, NamedTuple

import platformdirs


class Unit(NamedTuple):
    kind: str
    name: str


# Per kind: Pint's name, then spellings. Symbols match by case; words of four letters or more in any case.
_SPELLINGS = {
    "duration": "millisecond ms; microsecond µs μs; second s sec secs; minute min mins; hour h hr hrs; day; week; "
    "fortnight; month; year yr yrs; decennium decade; century centuries",
    "length": "nanometer nm; millimeter mm millimetre; centimeter cm centimetre; meter m metre; "
    "kilometer km kilometre; inch inches; foot feet ft; yard; mile mi",
    "area": "meter**2 m2 m² sqm square_metre square_meter; kilometer**2 km2 km² square_kilometre "
    "square_kilometer; foot**2 sq_ft square_feet square_foot; mile**2 square_mile; hectare ha; acre",
    "volume": "milliliter ml mL millilitre; liter L litre; gallon US_gallon; imperial_gallon; "
    "meter**3 m³ cubic_metre cubic_meter; "
    "foot**3 cubic_foot cubic_feet; inch**3 cubic_inch cubic_inches",
    "mass": "microgram µg μg mcg; milligram mg; gram g gramme; kilogram kg kilo; tonne; ton; ounce oz; lb lbs",
    "speed": "kph km/h kmh kilometres_per_hour kilometers_per_hour kilometres_an_hour; mph miles_per_hour "
    "miles_an_hour; meter/second m/s; knot",
    "data": "byte; kilobyte kB KB; megabyte MB; gigabyte GB; terabyte TB; petabyte PB; kibibyte KiB; "
    "mebibyte MiB; gibibyte GiB; tebibyte TiB",
    "bandwidth": "kilobit/second kbps Kbps kbit/s; megabit/second Mbps Mbit/s Mb/s megabits_per_second; "
    "gigabit/second Gbps Gbit/s Gb/s gigabits_per_second; megabyte/second MB/s; gigabyte/second GB/s",
    "frequency": "hertz Hz; kilohertz kHz; megahertz MHz; gigahertz GHz",
    "power": "milliwatt mW; watt W; kilowatt kW; megawatt MW; gigawatt GW; horsepower hp",
    "energy": "watt_hour Wh watt-hour; kilowatt_hour kWh kilowatt-hour; megawatt_hour MWh megawatt-hour; "
    "gigawatt_hour GWh; joule J; kilojoule kJ; kilocalorie kcal",
    "voltage": "millivolt mV; volt V; kilovolt kV",
    "current": "milliampere mA; ampere amp amps",
    "charge": "milliampere_hour mAh; ampere_hour Ah",
    "torque": "newton*meter Nm newton-metre newton_metre newton-meter",
    "temperature": "degC °C degrees_Celsius; degF °F degrees_Fahrenheit; kelvin",
}
# Kinds that Pint has no use for: spellings, with their worth in the kind's first unit.
_PLAIN: dict[str, dict[str, float]] = {
    "percent": {"% percent per_cent pct": 1},
    "points": {"percentage_point percentage-point pp": 1, "basis_point basis-point bps bp": 0.01},
    "$": {"dollar USD": 1, "cent": 0.01},
    "€": {"euro EUR": 1},
    "£": {"GBP pounds_sterling": 1, "pence": 0.01},
    "¥": {"yen JPY": 1},
    "₹": {"rupee INR": 1},
    "pounds": {"pound": 1},
}
CURRENCIES = "$€£¥₹"

_UNITS: dict[str, Unit] = {}
_WORTH: dict[str, float] = {"": 1}
for _kind, _groups in _SPELLINGS.items():
    for _group in _groups.split("; "):
        _UNITS |= {word.replace("_", " "): Unit(_kind, _group.split()[0]) for word in _group.split()}
for _kind, _worths in _PLAIN.items():
    for _group, _worth in _worths.items():
        _WORTH[_group] = _worth
        _UNITS |= {word.replace("_", " "): Unit(_kind, _group) for word in _group.split()}
_LOWER = {spelling.lower(): unit for spelling, unit in _UNITS.items()}

PATTERN = "|".join(
    f"(?i:{re.escape(spelling)}s?)"
    if len(spelling) > 3 or spelling in ("day", "ton")
    else re.escape(spelling)
    for spelling in sorted(_UNITS, key=len, reverse=True)
)
_converting = threading.Lock()


def lookup(spelling: str) -> Unit | None:
    """The unit so spelled. Case is a tie-breaker only, as column names are often all lower case."""
    lower = spelling.lower()
    return (
        _UNITS.get(spelling)
        or _LOWER.get(lower)
        or (_LOWER.get(lower[:-1]) if lower[3:].endswith("s") else None)
    )


HEADER_UNIT = re.compile(r"(?:[(\[]|,? in |, |(?<!per)_)(?:in )?([^\W\d_]+|[%°$€£]\w?)[)\]]?$")


def with_unit(header: str, value: str) -> str:
    """A bare number with the unit that its header sets apart: "Weight (kg)", "Height in feet", "journey_time_hours"."""
    named = HEADER_UNIT.search(header)
    if (
        not named
        or not re.fullmatch(r"[-−]?[\d,.]*\d", value)
        or not (named[1] in CURRENCIES or lookup(named[1]))
    ):
        return value
    spelled = next(
        (one for one in (named[1], *_UNITS) if one in _UNITS and one.lower() == named[1].lower()), named[1]
    )
    return spelled + value if spelled in CURRENCIES else f"{value} {spelled}".replace(" %", "%")


def convert(value: float, unit: str, into: str) -> float:
    if unit == into:
        return value
    if unit in _WORTH and into in _WORTH:
        return value * _WORTH[unit] / _WORTH[into]
    with _converting:
        return float(_registry().Quantity(value, unit).to(into).magnitude)


def in_base_units(unit: Unit) -> float:
    """What one of it is worth in metres, seconds, dollars and so on. A percent is a hundredth."""
    if unit.name in _WORTH:
        return _WORTH[unit.name] / (100 if unit.kind in ("percent", "points") else 1)
    with _converting:
        return float(_registry().Quantity(1, unit.name).to_base_units().magnitude)


@cache
def _registry() -> Any:
    import pint

    try:
        registry: Any = pint.UnitRegistry(cache_folder=platformdirs.user_cache_path("factcrew") / "units")
    except Exception:  # The cache saves parsing Pint's definitions, and may be unwritable or half written.
        registry = pint.UnitRegistry()
    registry.define("decennium = 10 * year")  # Pint's own "decade" is a ratio of frequencies.
    return registry
