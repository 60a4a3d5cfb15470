"""Makes the fonts that names are set in: python recipes/lettering_fonts.py NODE_MODULES OUT

It needs skia-pathops, the Debian packages in DEBIAN, and `npm install @fontsource/NAME` for each name in FONTSOURCE:
Debian has few display faces. Each font is cut down to the letters that names may hold, without overlaps, with capitals
one em tall. That makes it a Modified Version under the Open Font License, so it gets another name.
"""

import argparse
import re
from pathlib import Path

import pathops
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.boundsPen import BoundsPen
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.transformPen import TransformPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont

from logoscope.generator.named.names import LETTERS

EM = 1000
SYSTEM = Path("/usr/share/fonts")
DEBIAN = {  # face: package, file
    "brush-script": ("fonts-kaushanscript", "KaushanScript-Regular.otf"),
    "narrow-light": ("fonts-bebas-neue", "BebasNeue-Regular.otf"),
    "geometric": ("fonts-league-spartan", "LeagueSpartan-Bold.otf"),
    "grotesque": ("fonts-inter", "Inter-SemiBold.otf"),
    "grotesque-black": ("fonts-inter", "Inter-Black.otf"),
    "humanist": ("fonts-lato", "Lato-Regular.ttf"),
    "rounded": ("fonts-quicksand", "Quicksand-Bold.ttf"),
    "squared": ("fonts-play", "Play-Bold.ttf"),
    "serif-black": ("fonts-vollkorn", "Vollkorn-ExtraBold.ttf"),
    "flared": ("fonts-reggae", "ReggaeOne-Regular.ttf"),
}
FONTSOURCE = {  # face: package, weight
    "bastarda": ("germania-one", 400),
    "quill": ("medievalsharp", 400),
    "roman": ("cinzel", 600),
    "roman-black": ("cinzel", 900),
    "roman-swash": ("cinzel-decorative", 900),
    "uncial": ("uncial-antiqua", 400),
    "marker": ("knewave", 400),
    "narrow-black": ("anton", 400),
    "jagged": ("metal-mania", 400),
    "tattoo": ("new-rocker", 400),
    "textura": ("pirata-one", 400),
    "blackletter": ("grenze-gotisch", 500),
    "blackletter-black": ("grenze-gotisch", 800),
}
NOTICES = {  # from the licence files of fonts that hold no whole notice themselves
    "geometric": "Copyright 2011-2020 Micah Rich, 2011-2018 Caroline Hadilaksono, 2011-2020 Tyler Finck",
    "quill": "Copyright (c) 2011, Wojciech 'wmk69' Kalinowski (wmk69@o2.pl)",
}


def copyright_of(face: str, source: TTFont) -> str:
    return NOTICES.get(face) or " ".join(source["name"].getDebugName(0).split())


def rebuilt(face: str, sources: list[TTFont]) -> FontBuilder:
    """One font from the files that hold a source's letters."""
    found = {}
    for source in sources:
        glyphs = source.getGlyphSet()
        found |= {code: (glyphs, name) for code, name in source.getBestCmap().items() if chr(code) in LETTERS}
    glyphs, name = found[ord("H")]
    glyphs[name].draw(bounds := BoundsPen(glyphs))
    scale = EM / bounds.bounds[3]
    outlines, metrics, names = {".notdef": TTGlyphPen(None).glyph()}, {".notdef": (EM, 0)}, {}
    for code, (glyphs, name) in sorted(found.items()):
        path, pen = pathops.Path(), TTGlyphPen(None)
        glyphs[name].draw(path.getPen(glyphSet=glyphs))
        path.simplify(clockwise=True)
        if not len(path):
            continue
        path.draw(TransformPen(Cu2QuPen(pen, 1), (scale, 0, 0, scale, 0, 0)))
        names[code] = own = f"uni{code:04X}"
        outlines[own] = pen.glyph()
        metrics[own] = round(glyphs[name].width * scale), min(x for x, _ in outlines[own].coordinates)
    font = FontBuilder(EM)
    font.setupGlyphOrder(list(outlines))
    font.setupCharacterMap(names)
    font.setupGlyf(outlines)
    font.setupHorizontalMetrics(metrics)
    font.setupHorizontalHeader()
    licence = "SIL Open Font License, Version 1.1"
    notice = copyright_of(face, sources[0])
    font.setupNameTable(
        {"familyName": f"Logoscope {face}", "styleName": "Regular", "copyright": notice, "licenseDescription": licence}
    )
    font.setupPost(keepGlyphNames=False)
    font.updateHead(created=(made := sources[0]["head"].created), modified=made)
    font.font.recalcTimestamp, font.font.flavor = False, "woff"
    return font


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("node_modules", type=Path)
    parser.add_argument("out", type=Path)
    options = parser.parse_args()
    packages = options.node_modules / "@fontsource"
    files = {face: [next(SYSTEM.rglob(file))] for face, (_, file) in DEBIAN.items()}
    for face, (package, weight) in FONTSOURCE.items():
        parts = (
            f"{package}/files/{package}-{part}-{weight}-normal.woff" for part in ("latin", "latin-ext", "vietnamese")
        )
        files[face] = [packages / part for part in parts if (packages / part).exists()]
    notices = ["These fonts are Modified Versions, under other names, of the fonts below.\n"]
    for face, paths in sorted(files.items()):
        sources = [TTFont(path) for path in paths]
        rebuilt(face, sources).save(options.out / f"{face}.woff")
        notices.append(f"{face}.woff, from {sources[0]['name'].getBestFullName()}\n{copyright_of(face, sources[0])}\n")
    terms = re.split("\n(?=This Font Software)", (packages / "cinzel/LICENSE").read_text("utf-8"), maxsplit=1)[1]
    (options.out / "OFL.txt").write_text("\n".join([*notices, terms]), "utf-8")


if __name__ == "__main__":
    main()
