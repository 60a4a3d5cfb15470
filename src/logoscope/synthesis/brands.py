"""Users' logo files as marks."""

from dataclasses import dataclass
from pathlib import Path

from logoscope.core.arrays import Pixels
from logoscope.core.errors import LogoscopeError, UnreadableFileError
from logoscope.media.artwork import cut_out, read_artwork
from logoscope.media.artwork.marks import Mark
from logoscope.media.discovery import logo_files

_LONG_SIDE = 512
_NAMED_FAULTS = 20


@dataclass(frozen=True)
class Artwork:
    source: str  # the file's name, for messages
    mark: Mark

    @classmethod
    def from_pixels(cls, source: str, rgba: Pixels, keep_ground: bool = False) -> "Artwork":
        """Opaque artwork is cut out of its plain ground, unless `keep_ground` says that the ground belongs to it."""
        logo = rgba if keep_ground else cut_out(rgba)
        if logo is None:
            cause = (
                "it is opaque and has no plain ground, so it is unclear what is logo; use a transparent PNG or an SVG"
            )
            raise UnreadableFileError(source, cause)
        try:
            return cls(source, Mark.from_rgba(logo).within(_LONG_SIDE))
        except LogoscopeError as error:
            raise UnreadableFileError(source, str(error)) from error


def read_brands(logos: Path, keep_ground: bool = False) -> dict[str, list[Artwork]]:
    """The artwork of each brand in a file or folder. One error names the files that can't be used."""
    brands: dict[str, list[Artwork]] = {}
    faults = []
    for brand, files in logo_files(logos).items():
        for file in files:
            try:
                brands.setdefault(brand, []).append(Artwork.from_pixels(str(file), read_artwork(file), keep_ground))
            except UnreadableFileError as error:
                faults.append(str(error))
    if len(faults) > _NAMED_FAULTS:
        faults[_NAMED_FAULTS:] = [f"and {len(faults) - _NAMED_FAULTS} more"]
    if faults:
        raise LogoscopeError("\n".join(faults))
    return brands
