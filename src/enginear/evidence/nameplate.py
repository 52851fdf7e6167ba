"""What is known of a machine before it is heard, and the frequencies that follow from it."""

import math
import re
from dataclasses import KW_ONLY, dataclass, field

from enginear.errors import BadOption
from enginear.evidence import designations
from enginear.messages import Message

MAINS_HZ = (50.0, 60.0)
_MOST_SLIP = 0.25  # with more slip, one of the figures belongs to another shaft or drive setting
_USUAL_SLIP = 0.08
_COUNTS = {"teeth": (5, 1000), "blades": (2, 200), "cylinders": (1, 24)}
_SEARCH_SHARE = 0.08


@dataclass(frozen=True)
class Bearing:
    """A rolling bearing whose inner race turns with the shaft.

    Args:
        balls: The number of balls or rollers.
        ball_mm, pitch_mm: The diameter of a ball, and of the circle through the balls' centres.
        contact_deg: The contact angle.
        sheet_orders: (name, order) pairs from the maker's data sheet, in place of the geometry.
        designation: Its name, such as "6205".

    >>> round(enginear.Bearing(9, 7.94, 39.04).orders["BPFO"], 2)
    3.58
    """

    balls: int | None = None
    ball_mm: float | None = None
    pitch_mm: float | None = None
    contact_deg: float = 0.0
    _: KW_ONLY
    sheet_orders: tuple[tuple[str, float], ...] = ()
    designation: str = field(default="", compare=False)

    def __post_init__(self) -> None:
        if self.balls is None or self.ball_mm is None or self.pitch_mm is None:
            if self.balls or self.ball_mm or self.pitch_mm:
                raise BadOption(Message("bad-bearing", typed=f"{self.balls},{self.ball_mm},{self.pitch_mm}"))
            return
        if not (3 <= self.balls <= 200 and self.balls == int(self.balls)):
            raise BadOption(Message("bad-ball-count", balls=self.balls))
        if not 0 < self.ball_mm < self.pitch_mm < math.inf:
            raise BadOption(Message("bad-ball-size", ball_mm=self.ball_mm, pitch_mm=self.pitch_mm))
        if self.ball_mm > 1.02 * self.pitch_mm * math.sin(math.pi / self.balls):
            raise BadOption(
                Message("balls-do-not-fit", balls=self.balls, ball_mm=self.ball_mm, pitch_mm=self.pitch_mm)
            )
        if not 0 <= self.contact_deg <= 90:
            raise BadOption(Message("bad-contact-angle", contact_deg=self.contact_deg))

    @classmethod
    def parse(cls, text: str) -> "Bearing":
        """Read `text`: `SKF 6205-2RS`, `BPFO=3.58,BPFI=5.42` or `BALLS,BALL_MM,PITCH_MM[,CONTACT_DEG]`.

        An unknown designation gives a bearing with no `orders`. `explain` then looks for impacts at any rate.

        >>> enginear.Bearing.parse("SKF 6205-2RS").balls
        9
        """
        if designations.names_orders(text):
            return cls(sheet_orders=tuple(designations.typed_orders(text).items()))
        if not re.match(r"\s*[-\d.]+\s*[,;]|\s*\d\d?\s+[\d.]+\s+[\d.]+\s*$", text):
            if not designations.is_designation(text):
                raise BadOption(Message("not-a-bearing", typed=text))
            balls, ball_mm, pitch_mm = designations.known_geometry(text) or (None, None, None)
            return cls(balls, ball_mm, pitch_mm, designation=text.strip())
        count, *sizes = text.split(",")
        if len(sizes) == 3 and all(size.strip().isdigit() for size in sizes):
            raise BadOption(Message("bearing-with-comma", typed=text))
        try:
            ball_mm, pitch_mm, *angle = map(float, sizes)
            return cls(int(count), ball_mm, pitch_mm, *angle)
        except (TypeError, ValueError):
            raise BadOption(Message("bad-bearing", typed=text)) from None

    def __str__(self) -> str:
        if self.balls is None:
            return ", ".join(f"{name} {order:g}" for name, order in self.sheet_orders) or self.designation
        sizes = Message("bearing-sizes", n=self.balls, ball_mm=self.ball_mm, pitch_mm=self.pitch_mm)
        return Message("bearing-angle", sizes=sizes, deg=self.contact_deg) if self.contact_deg else sizes

    @property
    def orders(self) -> dict[str, float]:
        """Each defect frequency that is known, as a multiple of shaft speed."""
        if self.balls is None or self.ball_mm is None or self.pitch_mm is None:
            return dict(self.sheet_orders)
        ratio = self.ball_mm / self.pitch_mm * math.cos(math.radians(self.contact_deg))
        return {
            "BPFO": self.balls * (1 - ratio) / 2,
            "BPFI": self.balls * (1 + ratio) / 2,
            "BSF": self.pitch_mm * (1 - ratio**2) / (2 * self.ball_mm),
            "FTF": (1 - ratio) / 2,
        }


@dataclass(frozen=True, kw_only=True)
class Nameplate:
    """A machine's technical data, for `explain` and `trend`.

    Every value is optional. On a variable-speed drive, give the speed and the output frequency that are set.

    Args:
        rpm: The shaft's speed.
        supply_hz, poles: The supply frequency and the number of poles of an induction motor.
        bearing: A Bearing on this shaft.
        teeth: The number of teeth of the gear on this shaft.
        blades: The number of blades or vanes of the fan or impeller on this shaft.
        engine: It is a piston engine. `cylinders` implies this.
        cylinders, strokes: An engine's cylinders, and the strokes of its cycle (4 by default).

    >>> enginear.Nameplate(rpm=1750, supply_hz=60).likely_poles
    4
    """

    rpm: float | None = None
    supply_hz: float | None = None
    poles: int | None = None
    bearing: Bearing | None = None
    teeth: int | None = None
    blades: int | None = None
    cylinders: int | None = None
    strokes: int | None = None
    engine: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "engine", bool(self.engine or self.cylinders))
        if not isinstance(self.bearing, Bearing | None):
            raise BadOption(f'Give the bearing as Bearing.parse("{self.bearing}").')
        for name, (least, most) in _COUNTS.items():
            if (count := getattr(self, name)) is not None and count not in range(least, most + 1):
                raise BadOption(Message("bad-count", count=count, parts=name, least=least, most=most))
        if self.strokes is not None and not (self.strokes in (2, 4) and self.cylinders):
            raise BadOption(Message("bad-strokes"))
        if self.rpm is not None and not 10 <= self.rpm <= 200_000:
            raise BadOption(Message("bad-speed", rpm=self.rpm))
        if self.supply_hz is not None and not 1 <= self.supply_hz <= 4000:
            raise BadOption(Message("bad-supply", supply_hz=self.supply_hz))
        if self.poles is not None and self.poles not in range(2, 101, 2):
            raise BadOption(Message("bad-poles", poles=self.poles))
        if self.rpm and self.supply_hz and self.poles:
            field_rpm = 120 * self.supply_hz / self.poles
            if not (1 - _MOST_SLIP) * field_rpm <= self.rpm <= field_rpm + 0.5:
                raise BadOption(
                    Message(
                        "nameplate-disagrees",
                        poles=self.poles,
                        supply_hz=self.supply_hz,
                        field_rpm=field_rpm,
                        rpm=self.rpm,
                    )
                )

    @property
    def likely_poles(self) -> int | None:
        """The number of poles as given, or else as the speed and the supply imply."""
        if self.poles or not (self.rpm and self.supply_hz):
            return self.poles
        pairs = 60 * self.supply_hz / (self.rpm - 0.5)
        return 2 * int(pairs) if int(pairs) >= (1 - _USUAL_SLIP) * pairs else None

    @property
    def rated_hz(self) -> float | None:
        """Where the search for the shaft's speed starts."""
        if self.rpm:
            return self.rpm / 60
        return (
            (1 - _USUAL_SLIP / 2) * 2 * self.supply_hz / self.poles if self.supply_hz and self.poles else None
        )

    @property
    def speed_range_hz(self) -> tuple[float, float] | None:
        """The range around the rated speed.

        It reaches synchronous speed, as an unloaded motor nearly does.
        """
        if (rated_hz := self.rated_hz) is None:
            return None
        high_hz = (1 + _SEARCH_SHARE) * rated_hz
        if self.supply_hz and (pairs := self.poles // 2 if self.poles else self.supply_hz // rated_hz):
            field_hz = self.supply_hz / pairs
            high_hz = max(high_hz, field_hz) if rated_hz >= (1 - _MOST_SLIP) * field_hz else high_hz
        return (1 - _SEARCH_SHARE) * rated_hz, high_hz

    @property
    def cycle_order(self) -> float:
        """The number of cycles in each turn. A four-stroke engine's cycle takes two turns."""
        return 0.5 if self.engine and self.strokes != 2 else 1.0

    @property
    def design_orders(self) -> dict[str, float]:
        """The orders that the machine has by design, such as gear mesh, by the name of the line."""
        firing = self.cylinders and self.cylinders * self.cycle_order
        orders = {"mesh": self.teeth, "blade pass": self.blades, "firing": firing}
        return {name: order for name, order in orders.items() if order}

    @property
    def hums_hz(self) -> tuple[float, ...]:
        """Frequencies whose multiples are electrical hum. The mains is included, whatever feeds the motor."""
        if self.engine and not self.supply_hz:
            return ()  # at 1500 or 1800 rpm, every multiple of the mains is also an engine order
        if self.supply_hz in MAINS_HZ:
            return (self.supply_hz,)
        # Magnetic pull peaks twice in a cycle, and the odd multiples of a drive lie too close to the shaft's.
        return (*MAINS_HZ, 2 * self.supply_hz) if self.supply_hz else MAINS_HZ
