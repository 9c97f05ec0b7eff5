"""What a foul model's card says of how it is fed and how its answers are read."""

from pydantic import BaseModel, Field, PositiveFloat, PositiveInt

from touchline.models.hub import HubSource

ENCODER_FILE, HEADS_FILE = "encoder.onnx", "heads.onnx"
OFFENCE, ACTION, SANCTION = "offence", "action", "sanction"


class Sampling(BaseModel, frozen=True):
    """Which pictures of a view the encoder gets.

    Attributes:
        offsets: Seconds of play after the contact, one for each frame, in order.
        size: (width, height). Pictures of a very different shape get bars.
        follow: Whether wide views are cropped to the players around the ball.
    """

    offsets: tuple[float, ...] = Field(min_length=1)
    size: tuple[PositiveInt, PositiveInt]
    follow: bool = False

    @classmethod
    def even(
        cls, frames: int, seconds: float, size: tuple[int, int], follow: bool = False
    ) -> "Sampling":
        """Half the frames before the contact and half from it on, as in the paper."""
        steps = (index - frames // 2 for index in range(frames))
        offsets = tuple(round(step * seconds / frames, 6) for step in steps)
        return cls(offsets=offsets, size=size, follow=follow)

    @property
    def frames(self) -> int:
        return len(self.offsets)

    @property
    def seconds(self) -> float:
        """The play that the frames cover, counting each as lasting until the next."""
        return (self.offsets[-1] - self.offsets[0]) * self.frames / max(1, self.frames - 1)


class EncoderSettings(BaseModel, frozen=True):
    """`source` holds the weights that the model's graph leaves out. An encoder that is
    `per_frame` takes any number of frames and describes each alone.
    """

    name: str
    per_frame: bool
    source: HubSource | None = None


class Head(BaseModel, frozen=True):
    """One task's classes, in the order of the network's outputs.

    Attributes:
        temperature: Divides the logits, so that the probabilities are calibrated.
        least: The model abstains where its top probability is below this.
    """

    labels: tuple[str, ...] = Field(min_length=2)
    temperature: PositiveFloat = 1.0
    least: float = 0.0


class FoulSettings(BaseModel):
    """The heads are in the order of the network's outputs.

    Attributes:
        most_strangeness: A view that is further than this from the training views is left out.
        close_only: The model learnt from close-ups, so wide views are left out.
        caveats: What a reader of any verdict of this model should know.
    """

    sampling: Sampling
    encoder: EncoderSettings
    heads: dict[str, Head]
    most_strangeness: float | None = None
    close_only: bool = False
    caveats: tuple[str, ...] = ()
