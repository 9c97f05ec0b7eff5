"""A job's floor: what the decoder, the networks and the encoder need for it, with nothing else.

A job is run once while its calls to those libraries are noted. They are then repeated alone, one
after another: each stretch that it read is decoded once by plain PyAV, each network is loaded and
run as often by plain ONNX Runtime, and each video that it wrote is encoded again.
"""

from collections import Counter, defaultdict
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import av
from measuring import timed

from touchline.domain.span import merge
from touchline.media import Video
from touchline.models.network import runtime

MOST_REPEATS = 30  # of one network call; the rest are reckoned from these


class Needs:
    def __init__(self):
        self.spans = defaultdict(list)
        self.calls, self.inputs, self.networks = Counter(), {}, {}

    @contextmanager
    def noting(self):
        session = runtime().InferenceSession
        with ExitStack() as stack:
            for owner, name, note in (
                (Video, "decode", lambda v, span, *_, **__: self._read(v, "video", span)),
                (Video, "sound", lambda v, span=None, *_, **__: self._read(v, "audio", span)),
                (
                    session,
                    "__init__",
                    lambda one, path, *_, **__: self.networks.update({one: path}),
                ),
                (session, "run", self._ran),
            ):
                stack.enter_context(patch.object(owner, name, _also(note, getattr(owner, name))))
            yield self

    def _read(self, video, kind, span):
        if kind == "video" or video.has_sound:
            self.spans[video.path, kind, video.info.origin].append(span or video.span)

    def _ran(self, session, outputs, feed, *_):
        key = self.networks[session], tuple(array.shape for array in feed.values())
        self.calls[key] += 1
        self.inputs.setdefault(key, feed)

    def decoding(self):
        return sum(timed(decode, *what, merge(spans)) for what, spans in self.spans.items())

    def network(self):
        onnxruntime, seconds = runtime(), 0.0
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        for path in set(self.networks.values()):
            seconds += timed(onnxruntime.InferenceSession, path, options)
            session = onnxruntime.InferenceSession(path, options)
            for key, count in self.calls.items():
                if key[0] == path:
                    repeats = min(count, MOST_REPEATS)
                    runs = [timed(session.run, None, self.inputs[key]) for _ in range(repeats)]
                    seconds += sum(runs) * count / repeats
        return seconds


def _also(note, method):
    def both(*arguments, **options):
        note(*arguments, **options)
        return method(*arguments, **options)

    return both


def decode(path, kind, origin, spans):
    with av.open(path) as container:
        stream = getattr(container.streams, kind)[0]
        stream.codec_context.thread_type = "AUTO"
        for span in spans:
            container.seek(int((span.start + origin) / stream.time_base), stream=stream)
            for frame in container.decode(stream):
                if frame.time >= span.end + origin:
                    break


def encoding(path):
    """The seconds that x264 takes for the pictures of `path`, at the writer's settings."""

    def again():
        with av.open(path) as container:
            stream = container.streams.video[0]
            stream.thread_type = "AUTO"
            encoder = av.CodecContext.create("libx264", "w")
            encoder.width, encoder.height, encoder.pix_fmt = stream.width, stream.height, "yuv420p"
            encoder.time_base, encoder.framerate = stream.time_base, stream.average_rate
            encoder.options, encoder.thread_type = {"preset": "veryfast"}, "AUTO"
            for picture in container.decode(stream):
                picture.pict_type = av.video.frame.PictureType.NONE
                encoder.encode(picture)
            encoder.encode(None)

    return timed(again) - timed(decode, path, "video", 0.0, [Video(path).span])
