"""The one reader and the one writer of video, sound and stills."""

# NumPy loads these at first use, and two threads that do so at once crash. Every job that has
# threads reads media.
import numpy.fft
import numpy.ma  # noqa: F401

from touchline.media.footage import Footage, Frame, Watcher
from touchline.media.images import is_image, read_image, resize
from touchline.media.recording import Recording
from touchline.media.still import Still
from touchline.media.video import Video
from touchline.media.writer import SAMPLE_RATE, VideoWriter

__all__ = [
    "SAMPLE_RATE",
    "Footage",
    "Frame",
    "Recording",
    "Still",
    "Video",
    "VideoWriter",
    "Watcher",
    "is_image",
    "read_image",
    "resize",
]
