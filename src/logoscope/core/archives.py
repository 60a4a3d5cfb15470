"""Unpacking a zip that someone else made."""

import lzma
import shutil
import stat
import zipfile
import zlib
from pathlib import Path, PureWindowsPath
from typing import IO

from logoscope.core.errors import UnreadableFileError

_UNIX = 3
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800


def _member_path(member: zipfile.ZipInfo) -> Path:
    name = member.filename
    if member.create_system == _UNIX and not member.flag_bits & _UTF8_NAME:  # macOS writes UTF-8 without saying so.
        name = name.encode("cp437", "replace").decode(errors="replace")
    parts = PureWindowsPath(name.lstrip("/\\")).parts  # Either slash divides, on every system.
    if any(PureWindowsPath(part).drive or not part.strip(". ") for part in parts):
        raise ValueError(f"its entry {name!r} leads out of the folder")
    return Path(*parts)


def _is_file(member: zipfile.ZipInfo) -> bool:
    return not member.filename.endswith(("/", "\\")) and not stat.S_ISLNK(member.external_attr >> 16)


def unpack_zip(archive: Path | IO[bytes], folder: Path, *, name: object, max_files: int, max_bytes: int) -> list[Path]:
    """Writes a zip's files into `folder`, and returns their paths. Links are left out, and no file is replaced.

    The limits are on what comes out; they and the paths are checked before anything is written. Errors call the zip
    `name`. A damaged one may leave some of its files, so `folder` should be a scratch folder.
    """
    try:
        with zipfile.ZipFile(archive) as opened:
            members = list(filter(_is_file, opened.infolist()))
            paths = [folder / _member_path(member) for member in members]
            size = sum(member.file_size for member in members)  # `zipfile` reads no further than an entry says
            if len(members) > max_files:
                raise ValueError(f"it holds {len(members):,} files, and the limit is {max_files:,}")
            if size > max_bytes:
                raise ValueError(f"it unpacks to {size / 1e6:,.0f} MB, and the limit is {max_bytes / 1e6:,.0f} MB")
            if any(member.flag_bits & _ENCRYPTED for member in members):
                raise ValueError("it has a password; unpack it first")
            folder.mkdir(parents=True, exist_ok=True)
            if size > shutil.disk_usage(folder).free:
                raise ValueError(f"it unpacks to {size / 1e6:,.0f} MB, for which {folder} has no room")
            for member, path in zip(members, paths, strict=True):
                path.parent.mkdir(parents=True, exist_ok=True)
                with opened.open(member) as source, path.open("xb") as target:
                    shutil.copyfileobj(source, target)
    except FileExistsError as error:
        raise UnreadableFileError(name, f"it holds {Path(error.filename).name} twice") from error
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError) as error:
        raise UnreadableFileError(name, f"it is not a whole zip file ({error})") from error
    except (NotImplementedError, OSError) as error:
        raise UnreadableFileError(name, f"it can't be unpacked ({error})") from error
    except ValueError as error:
        raise UnreadableFileError(name, str(error)) from error
    return paths
