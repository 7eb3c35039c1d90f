"""Pegasus 5 workflows in YAML, with their catalogs."""

from wfxform.engines.pegasus.document import PegasusDocument, PegasusSource, read_pegasus

__all__ = ["PegasusDocument", "PegasusSource", "read_pegasus"]
