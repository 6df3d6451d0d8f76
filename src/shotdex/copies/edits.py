"""What was done to a video to make a copy of it, and the words for that."""

from typing import NamedTuple

CROPPED, INSET, COLOUR_REMOVED = "cropped", "inset", "colour removed"
OTHER_PICTURES = "sound under other pictures"

# Film played at 25 frames a second is 4% faster, and less than this is a fault of measuring.
_LEAST_SPEED_CHANGE = 0.03


class Edits(NamedTuple):
    """The query is the video, mirrored and then turned clockwise by `turn` degrees.

    `of_query` and `of_source` name the edits that cannot be undone, by the side that shows them.
    """

    mirrored: bool = False
    turn: int = 0
    speed: float = 1.0
    of_query: tuple[str, ...] = ()
    of_source: tuple[str, ...] = ()
    sound_replaced: bool = False
    other_pictures: bool = False

    def flipped(self) -> "Edits":
        """The same, with query and video changing places."""
        return self._replace(
            turn=self.turn if self.mirrored else -self.turn % 360,
            speed=1 / self.speed,
            of_query=self.of_source,
            of_source=self.of_query,
        )

    def words(self) -> tuple[str, ...]:
        return (
            *["mirrored"] * self.mirrored,
            *[f"turned {self.turn}°"] * bool(self.turn),
            *self.of_query,
            *(f"source {edit}" for edit in self.of_source),
            *[f"sped up {self.speed:.2f}\N{MULTIPLICATION SIGN}"]
            * (self.speed > 1 + _LEAST_SPEED_CHANGE),
            *[f"slowed to {self.speed:.2f}\N{MULTIPLICATION SIGN}"]
            * (1 / self.speed > 1 + _LEAST_SPEED_CHANGE),
            *["sound replaced"] * self.sound_replaced,
            *[OTHER_PICTURES] * self.other_pictures,
        )
