"""Uploaded logo files, folders and zips as a gallery."""

import re
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from pathlib import Path, PurePosixPath
from tempfile import mkdtemp
from typing import BinaryIO, NamedTuple

from logoscope.core.archives import unpack_zip
from logoscope.core.errors import LogoscopeError, UnreadableFileError
from logoscope.core.parallel import ordered_map
from logoscope.media.discovery import logo_files
from logoscope.media.strays import is_stray
from logoscope.recognition.gallery import Gallery, is_gallery_file
from logoscope.web.storage import free_path, upload_path

_ZIP_FILES, _ZIP_BYTES = 20_000, 2_000_000_000
_FORM_ESCAPES = {"%22": '"', "%0D": " ", "%0A": " "}  # of a file's name in a form, by the HTML standard
# Words that tell one brand's files apart, and name no brand.
_PLAIN_WORDS = re.compile(
    r"logos?|logotype|icons?|images?|img|pictures?|photos?|artwork|assets|files|kit|brands?|sponsors|archive|download"
    r"|mark|wordmark|symbol|emblem|primary|secondary|main|horizontal|vertical|stacked|small|large|old|new|copy|final"
    r"|black|white|dark|light|colou?r|mono|positive|negative|rgb|cmyk|print|web|png|svg|jpe?g|pdf|eps|[vx]"
)


class _File(NamedTuple):
    path: PurePosixPath  # as the user knows it
    stored: Path


@dataclass
class Enrolled:
    gallery: Gallery = field(default_factory=Gallery)
    refused: list[str] = field(default_factory=list)  # each file that could not be read, with the cause
    passed_over: list[str] = field(default_factory=list)  # what lay in a folder, and is no logo file


def _words(name: str) -> set[str]:
    return {word for word in re.findall(r"[^\W\d_]+", name.casefold()) if not _PLAIN_WORDS.fullmatch(word)}


def _name_at(path: PurePosixPath, depth: int) -> str:
    return path.parts[depth] if depth < len(path.parts) - 1 else path.stem


def _is_brand(folder: str, files: Sequence[_File], among_others: bool) -> bool:
    """A folder holds brands, as LOGOS does. It is one itself beside other folders, or if nothing in it names one."""
    own = _words(folder)
    if not own and re.search(r"[^\W\d_]", folder):
        return False
    return among_others or all(_words(_name_at(file.path, 1)) <= own for file in files)


def _stored(name: str | None, content: BinaryIO, staging: Path) -> _File:
    with (target := free_path(Path(mkdtemp(dir=staging)), PurePosixPath(upload_path(name).name))).open("wb") as file:
        shutil.copyfileobj(content, file)
    typed = re.sub("|".join(_FORM_ESCAPES), lambda escape: _FORM_ESCAPES[escape[0]], name or "")
    return _File(PurePosixPath(*(part for part in re.split(r"[/\\]", typed) if part.strip(". "))), target)


def _unpacked(file: _File) -> list[_File]:
    """A zip is a folder of its own name, or the one folder that it holds. A saved gallery is a zip too."""
    if file.path.suffix.lower() != ".zip":
        return [file]
    folder = Path(mkdtemp(dir=file.stored.parent))
    stored = unpack_zip(file.stored, folder, name=file.path, max_files=_ZIP_FILES, max_bytes=_ZIP_BYTES)
    if (folder / "gallery.json").exists():
        return [file]
    inside = [_File(PurePosixPath(*path.relative_to(folder).parts), path) for path in stored]
    inside = [one for one in inside if not any(map(is_stray, one.path.parts))]
    is_wrapped = len({one.path.parts[0] for one in inside}) == 1 and len(inside[0].path.parts) > 1
    top = file.path.parent if is_wrapped else file.path.with_suffix("")
    return [_File(top / one.path, one.stored) for one in inside]


def _choose(brand: str, files: Sequence[_File], staging: Path, outcome: Enrolled) -> Iterator[tuple[str, _File]]:
    """Those of a brand's files that the command line would read."""
    root = Path(mkdtemp(dir=staging))
    known = {file.stored.rename(free_path(root / "brand", upload_path(str(file.path)))): file.path for file in files}
    try:
        yield from ((brand, _File(known[path], path)) for own in logo_files(root).values() for path in own)
    except UnreadableFileError as error:
        cause = error.cause.replace("'brand'", repr(brand))
        outcome.refused.append(f"{known.get(Path(error.source), brand)}: {cause}")
    except LogoscopeError:
        outcome.passed_over += (f"{file.path}: it is no logo file" for file in files)


def _read(named: tuple[str, _File]) -> Gallery | str:
    brand, file = named
    try:
        gallery = Gallery.from_logos(file.stored)
        return gallery if is_gallery_file(file.stored) else gallery.renamed(brand)
    except LogoscopeError as error:
        return f"{file.path}: {error.cause if isinstance(error, UnreadableFileError) else error}"


def enrol_uploads(uploads: Iterable[tuple[str | None, BinaryIO]], staging: Path, several: bool = False) -> Enrolled:
    """`several` says that these are part of a drop of several folders."""
    outcome, chosen, folders = Enrolled(), [], defaultdict(list)
    for name, content in uploads:
        try:
            for file in _unpacked(_stored(name, content, staging)):
                if len(file.path.parts) == 1:
                    chosen.append((file.path.stem, file))
                elif not any(map(is_stray, file.path.parts)):
                    folders[file.path.parts[0]].append(file)
        except LogoscopeError as error:
            outcome.refused.append(str(error))
    brands = defaultdict(list)
    for folder, files in folders.items():
        depth = 0 if _is_brand(folder, files, several or len(folders) > 1) else 1
        for file in files:
            brands[_name_at(file.path, depth)].append(file)
    chosen += (named for brand, files in brands.items() for named in _choose(brand, files, staging, outcome))
    read = list(ordered_map(_read, chosen))
    outcome.refused += (one for one in read if isinstance(one, str))
    outcome.gallery = reduce(Gallery.merged, (one for one in read if isinstance(one, Gallery)), Gallery())
    return outcome
