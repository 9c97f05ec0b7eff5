"""MVFoul's password-protected zips, unpacked once into the cache."""

import logging
import re
import shutil
import zlib
from pathlib import Path

import pyzipper
from filelock import FileLock
from platformdirs import user_cache_path

from touchline.domain.errors import DataError
from touchline.system.fingerprint import digest_of
from touchline.system.output import whole
from touchline.system.progress import track

log = logging.getLogger(__name__)

# Nothing else is unpacked. No folder's name may start with a dot, so none leads out of the cache.
_WANTED = re.compile(
    r"(\w[\w .-]*/)*(?:(?P<labels>annotations\.json)|(?P<clip>action_\d+/clip_\d+\.mp4))",
    re.IGNORECASE,
)
_DAMAGE = (pyzipper.BadZipFile, zlib.error, EOFError)


def holds_clips(path: Path) -> bool:
    """Whether this is a zip of MVFoul's actions. Names are readable without the password."""
    try:
        with pyzipper.AESZipFile(path) as archive:
            return any(_part(member) == "clip" for member in archive.infolist())
    except (*_DAMAGE, OSError):
        return False


def unpacked(path: Path, password: str | None) -> Path:
    """The folder that holds this zip's clips and labels. It is either complete or absent."""
    status = path.stat()
    identity = f"{path.resolve()} {status.st_size} {status.st_mtime_ns}"
    digest = digest_of(identity)[:12]
    cache = user_cache_path("touchline", ensure_exists=True) / "mvfoul"
    cache.mkdir(mode=0o700, exist_ok=True)  # The clips are under an NDA.
    folder = cache / f"{path.stem}-{digest}"
    with FileLock(f"{folder}.lock"):
        if not folder.is_dir():
            with whole(folder) as draft:
                _unpack(path, password, draft)
            log.info("Unpacked %s into %s", path, folder)
    return folder


def _unpack(path: Path, password: str | None, folder: Path) -> None:
    try:
        with pyzipper.AESZipFile(path) as archive:
            members = [member for member in archive.infolist() if _part(member)]
            _check(path, members, password, folder.parent)
            archive.setpassword(password.encode() if password else None)
            for member in track(members, f"Unpacking {path.name}"):
                _extract(archive, member, folder)
    except _DAMAGE as damage:
        raise DataError(f"{path}: not a whole zip; download it again ({damage})") from damage
    except NotImplementedError as unsupported:
        raise DataError(f"{path}: {unsupported}; unpack it with 7-Zip") from unsupported
    except RuntimeError as refused:
        raise DataError(f"{path}: the password is wrong") from refused


def _check(path: Path, members: list[pyzipper.ZipInfo], password: str | None, cache: Path) -> None:
    if not members:
        raise DataError(f"{path}: holds no annotations.json and no action_<n>/clip_<k>.mp4")
    if not password and any(member.flag_bits & 1 for member in members):
        raise DataError(
            f"{path}: needs the password from SoccerNet's NDA; "
            "pass --password or set TOUCHLINE_PASSWORD"
        )
    size = sum(member.file_size for member in members)
    if size > shutil.disk_usage(cache).free:
        raise DataError(f"{path}: unpacks to {size / 1e9:.1f} GB, more than the cache has room for")


def _extract(archive: pyzipper.AESZipFile, member: pyzipper.ZipInfo, folder: Path) -> None:
    target = folder / member.filename
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        with archive.open(member) as source, target.open("wb") as copy:
            shutil.copyfileobj(source, copy)
    except _DAMAGE:
        if _part(member) == "labels":
            raise
        target.unlink(missing_ok=True)
        log.warning("%s: %s is damaged and was skipped", archive.filename, member.filename)


def _part(member: pyzipper.ZipInfo) -> str | None:
    match = _WANTED.fullmatch(member.filename)
    return match.lastgroup if match else None
