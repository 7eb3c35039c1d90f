"""Find a strategy by name: built in, installed by a package, or `module:name`."""

import pkgutil
from collections.abc import Mapping
from importlib.metadata import entry_points

from wfxform.model.errors import BadInput
from wfxform.scheduling import baselines, heft, queues
from wfxform.scheduling.order_and_placement import order_and_placement
from wfxform.scheduling.policy import Strategy

ENTRY_POINTS = "wfxform.strategies"

BUILT_IN: Mapping[str, Strategy] = {
    "priority": queues.by_priority,
    "fifo": queues.Fifo,
    "minmin": queues.MinMin,
    "maxmin": queues.MaxMin,
    "roundrobin": queues.RoundRobin,
    "heft": heft.heft,
    "dheft": heft.dheft,
    "random": queues.AtRandom,
}

# These two kinds run only when they are named.
BASELINES: Mapping[str, Strategy] = {
    "fair": baselines.Fair,
    "fill": baselines.Fill,
    "rankminrr": baselines.RankMinRoundRobin,
}
INFORMED = (
    "sjfn",
    "tarema",
    "online-tarema",
    "online-tarema-strict",
    "predictive",
    "predictive-eager",
    "online-predictive",
)
OWN_NAMES = (*BUILT_IN, *BASELINES, *INFORMED)


def find_strategy(name: str) -> Strategy:
    if name.lower() in BUILT_IN:
        return BUILT_IN[name.lower()]
    if name.lower() in BASELINES:
        return BASELINES[name.lower()]
    if name.lower() in INFORMED:
        from wfxform.scheduling.informed import Informed  # Loads NumPy.

        return Informed(name.lower(), benchmarked=True)
    if paired := order_and_placement(name):
        return paired
    installed = entry_points(group=ENTRY_POINTS)
    if ":" not in name and name not in installed.names:
        known = ", ".join([*OWN_NAMES, *sorted(installed.names)])
        raise BadInput(f"there is no strategy {name!r}. Choose from {known}, or give module:name.")
    try:
        found: Strategy = pkgutil.resolve_name(name) if ":" in name else installed[name].load()
    except (ImportError, AttributeError, ValueError) as error:
        raise BadInput(
            f"strategy {name!r} cannot be loaded: {error}. Is its module on PYTHONPATH?"
        ) from error
    if not callable(found):
        raise BadInput(f"strategy {name!r} is not a class or function that makes a policy.")
    return found
