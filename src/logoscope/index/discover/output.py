"""The folder that `discover` writes: a search's files, the groups, their page and their crops."""

import io
import json
import tempfile
from importlib.metadata import version
from pathlib import Path

import numpy as np
from PIL import Image

from logoscope.core.errors import LogoscopeError
from logoscope.core.files import replace_file, visible_files, write_files
from logoscope.core.hit_table import COLUMNS, table_rows
from logoscope.core.tables import write_csv
from logoscope.core.written import Written
from logoscope.index.discover.groups import GROUPS, Group, GroupsFile, Kind
from logoscope.index.discover.pile import Pile
from logoscope.index.discover.work import GALLERY, Discovery
from logoscope.index.pages import output_of, thumbnail, write_page
from logoscope.search.folder import DETECTIONS, MANIFEST, TABLE, Manifest, Run
from logoscope.search.folder.reports import remove_report

PAGE = "discover.html"
_COMMAND = "discover"
_SHOWN = 300  # groups of each kind


def open_output(folder: Path, overwrite: bool) -> Written:
    written = output_of(folder, _COMMAND, [MANIFEST, DETECTIONS, TABLE, GROUPS, PAGE])
    if (folder / MANIFEST).exists():
        if Run.open(folder).manifest.fingerprint != _COMMAND:
            raise LogoscopeError(f"{folder} holds the results of a search; choose another folder")
        if not overwrite:
            raise LogoscopeError(f"{folder} holds a discovery; choose another folder, or replace it with --overwrite")
    return written


def own_folders(written: Written) -> set[str]:
    """Those of the gallery that the user has renamed or added to. They stay."""
    names = visible_files(written.folder / GALLERY)
    return {name.partition("/")[0] for name in names if f"{GALLERY}/{name}" not in written}


def _pictured(groups: list[Group]) -> list[tuple[Group, list[bytes]]]:
    return [
        (group, [thumbnail(np.asarray(Image.open(io.BytesIO(crop.png)))) for crop in group.crops])
        for group in groups[:_SHOWN]
    ]


def _stage(folder: Path, found: Discovery, pile: Pile) -> None:
    write_files(folder, {crop.file: crop.png for group in found.groups for crop in group.crops})
    with (folder / DETECTIONS).open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(result.to_record()) + "\n" for result in found.results)
    write_csv(folder / TABLE, COLUMNS, (row for result in found.results for row in table_rows(result)))
    GroupsFile(groups=found.groups, notes=found.notes).save(folder / GROUPS)
    by_kind = {kind: [group for group in found.groups if group.kind == kind] for kind in Kind}
    write_page(
        folder / PAGE,
        sections=[(kind, len(own), _pictured(own)) for kind, own in by_kind.items()],
        pictures=sum(result.error is None for result in found.results),
        notes=found.notes,
        faults=[f"{result.source}: {result.error}" for result in found.results if result.error is not None],
    )
    manifest = Manifest(
        brands=tuple(sorted(group.name for group in by_kind[Kind.LOGO] + by_kind[Kind.KNOWN])),
        model_version=f"logoscope {version('logoscope')}, discover",
        fingerprint=_COMMAND,
        inputs=pile.inputs,
        base=pile.base,
        finished=True,
        pictures=False,
        **{key: getattr(pile.options, key) for key in ("min_score", "fps", "effort", "device")},
    )
    Run(folder, manifest).save()


def write_output(written: Written, found: Discovery, pile: Pile) -> None:
    """An earlier discovery goes only once all of the new one is on the disk."""
    written.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".discover-", dir=written.folder) as staging:
        _stage(Path(staging), found, pile)
        names = sorted(visible_files(Path(staging)), key=lambda name: name == MANIFEST)
        written.refuse_foreign(names)
        remove_report(written.folder)
        written.remove()
        written.record((name for name in names if name.startswith(f"{GALLERY}/")), material=True)
        written.record(names)
        for name in names:
            (written.folder / name).parent.mkdir(parents=True, exist_ok=True)
            replace_file(Path(staging, name), written.folder / name)
