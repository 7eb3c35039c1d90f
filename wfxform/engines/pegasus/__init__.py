"""Pegasus: read, transform and label its workflows, and read the records of their runs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from wfxform.engines.interface import Engine

if TYPE_CHECKING:
    from pathlib import Path

    from wfxform.formats.source import Source
    from wfxform.model.record import Record
    from wfxform.model.summary import Summary


class PegasusEngine(Engine):
    name = "pegasus"
    has_containers = True
    kinds = (
        *("pegasus", "dax", "kickstart", "pegasus-submit"),
        *("replica-catalog", "transformation-catalog", "site-catalog"),
    )

    def read(self, kind: str, source: Source, dag: Path | None) -> Record | None:
        from wfxform.engines.pegasus import dax, document, kickstart, submit_directory

        readers = {
            "pegasus": document.read_description,
            "dax": dax.read_dax,
            "kickstart": kickstart.read_kickstart,
            "pegasus-submit": submit_directory.read_submit_directory,
        }
        return readers[kind](source) if kind in readers else None

    def summarise(self, kind: str, source: Source) -> Summary | None:
        from wfxform.engines.pegasus.lone_catalog import summarise_catalog

        return summarise_catalog(kind, source) if kind.endswith("-catalog") else None


ENGINE = PegasusEngine()
