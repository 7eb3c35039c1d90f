from wfxform.model.labels import Labels, NodeGroup
from wfxform.model.resources import Speeds


def labels_for(fast, slow, **ranks):
    """Tasks of rank 2 prefer the fast nodes."""
    groups = (
        NodeGroup("g1", tuple(fast), 4, Speeds(), {"cpu": 2}),
        NodeGroup("g2", tuple(slow), 4, Speeds(0.5), {"cpu": 1}),
    )
    return Labels(groups=groups, tasks={name: {"cpu": rank} for name, rank in ranks.items()})


LABELS = labels_for(["a1"], ["b1", "b2"], heavy=2, light=1)
