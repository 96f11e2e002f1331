"""Bodies as an engine has them: fixed, scripted, rigid and deformable, with radii and groups.

`Scene`, `Body` and `ContactSet` are in `exact_ccd` too. The rest is what they return.
"""

from .._native import BodyHandle
from ._body import Body, Settings
from ._contact_set import ContactSet
from ._results import (
    Casts,
    ContactPoints,
    ContactRows,
    Corrections,
    FirstImpact,
    Impact,
    ImpactContacts,
    Impacts,
    Impulses,
    Intersections,
    LocalStep,
    NearestPoints,
    Pair,
    PairKind,
    Pairs,
    Pushes,
    Report,
    SafeStep,
    SurfacePoint,
)
from ._scene import Scene

__all__ = [
    "Body",
    "BodyHandle",
    "Casts",
    "ContactPoints",
    "ContactRows",
    "ContactSet",
    "Corrections",
    "FirstImpact",
    "Impact",
    "ImpactContacts",
    "Impacts",
    "Impulses",
    "Intersections",
    "LocalStep",
    "NearestPoints",
    "Pair",
    "PairKind",
    "Pairs",
    "Pushes",
    "Report",
    "SafeStep",
    "Scene",
    "Settings",
    "SurfacePoint",
]
