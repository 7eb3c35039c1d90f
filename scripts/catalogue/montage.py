"""The steps of a Montage workflow that take one or two images. Its reducers are in entries.py."""

import random
from pathlib import Path

from catalogue.entry import Entry, only
from wfxform_workflows.montage.image import Frame, to_fits


def _image(directory: Path, pixels: int) -> list[str]:
    field = Frame(83.8, -5.4, pixels / 3600, pixels)
    (directory / "region.hdr").write_text(field.template())
    row = [random.Random(x).random() for x in range(pixels)]
    (directory / "a.fits").write_bytes(to_fits(field, [row] * pixels))
    return ["a.fits"]


def small_image(directory: Path) -> list[str]:
    return _image(directory, 300)


def large_image(directory: Path) -> list[str]:
    return _image(directory, 1500)


def mosaic(directory: Path) -> list[str]:
    return _image(directory, 4000)


def image_pair(directory: Path) -> list[str]:
    large_image(directory)
    for name in ("a_area.fits", "b.fits", "b_area.fits"):
        (directory / name).write_bytes((directory / "a.fits").read_bytes())
    return ["a.fits", "b.fits"]


ENTRIES = [
    Entry("mProject", "mProject -X FILES out.fits region.hdr", small_image, "montage", only(),
          tables=("region.hdr",)),
    Entry("mProjectPP", "mProjectPP FILES out.fits region.hdr", large_image, "montage", only(),
          tables=("region.hdr",)),
    Entry("mBackground", "mBackground -n FILES out.fits 0.001 0.002 0.3", mosaic, "montage",
          only()),
    Entry("mShrink", "mShrink FILES out.fits 2.5", mosaic, "montage", only()),
    Entry("mViewer", "mViewer -gray FILES -1s max gaussian-log -out out.png", large_image,
          "montage", only()),
    Entry("mDiff", "mDiff FILES out.fits region.hdr", image_pair, "montage", only(),
          tables=("region.hdr",), sidecar=(".fits", "_area.fits")),
    Entry("mDiffFit", "mDiffFit -s out.txt FILES out.fits region.hdr", image_pair,
          "montage-gridtools", only(), tables=("region.hdr",), sidecar=(".fits", "_area.fits")),
]  # fmt: skip
