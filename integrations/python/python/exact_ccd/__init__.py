"""Exact continuous collision detection for deforming triangle meshes.

Vertices move on straight lines from `start` (t = 0) to `end` (t = 1). For every finite input the
answer is the one that real arithmetic gives: no miss, no false alarm, no tolerance.
"""

from . import batch, contact, ipc, planar, response, rigid, scene, toi
from ._mesh import Mesh
from ._native import VERSION
from ._results import (
    Contact,
    ContactPoints,
    Faults,
    Impact,
    Impacts,
    Impulses,
    Intersections,
    Inversion,
    Kind,
    LocalStep,
    Pair,
    Pairs,
    SafeStep,
    SolidStep,
)
from ._touch import edge_edge, point_triangle, segment_segment, touches, vertex_face
from ._untangle import Layer, Movement, Untangled, Untangler, untangle
from .batch import Batch
from .response import resolve
from .scene import Body, BodyHandle, ContactSet, Scene

__version__ = VERSION

__all__ = [
    "Batch",
    "Body",
    "BodyHandle",
    "Contact",
    "ContactPoints",
    "ContactSet",
    "Faults",
    "Impact",
    "Impacts",
    "Impulses",
    "Intersections",
    "Inversion",
    "Kind",
    "Layer",
    "LocalStep",
    "Mesh",
    "Movement",
    "Pair",
    "Pairs",
    "SafeStep",
    "Scene",
    "SolidStep",
    "Untangled",
    "Untangler",
    "batch",
    "contact",
    "edge_edge",
    "ipc",
    "planar",
    "point_triangle",
    "resolve",
    "response",
    "rigid",
    "scene",
    "segment_segment",
    "toi",
    "touches",
    "untangle",
    "vertex_face",
]
