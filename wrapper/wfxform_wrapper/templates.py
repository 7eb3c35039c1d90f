"""Fill in a script or a configuration that lies beside a module, in a folder or in the zipapp."""

from __future__ import annotations

import pkgutil
import re

# None of the shell, Groovy and submit files gives this a meaning of its own.
_BLANK = re.compile(r"@([a-z_]+)@")


def fill(module: str, template: str, /, **values: object) -> str:
    """The caller quotes the values. They go in once, so a blank inside one stays text."""
    text = pkgutil.get_data(module, template)
    assert text is not None
    return _BLANK.sub(lambda blank: str(values[blank[1]]), text.decode())
