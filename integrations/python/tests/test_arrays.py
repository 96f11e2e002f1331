"""Every form of an array gives the same answer, or an error that names the cause."""

from fractions import Fraction

import exact_ccd
import numpy as np
import pytest
from exact_ccd import Batch, Kind, Mesh, planar, rigid, toi


def unaligned(array):
    memory = np.zeros(array.nbytes + 1, np.uint8)[1:]
    moved = memory.view(array.dtype).reshape(array.shape)
    moved[...] = array
    return moved


def in_a_record(array):
    records = np.zeros(len(array), [("flag", "u1"), ("row", array.dtype, 3)])
    records["row"] = array
    return records["row"]


LAYOUTS = [
    np.ascontiguousarray,
    np.asfortranarray,
    np.ndarray.tolist,
    unaligned,
    in_a_record,
    lambda a: np.repeat(np.repeat(a, 2, 0), 3, 1)[::2, ::3],
    lambda a: a[::-1, ::-1].copy()[::-1, ::-1],
    lambda a: a.astype(a.dtype.newbyteorder(">")),
    lambda a: a.astype(a.dtype.newbyteorder("<")),
    lambda a: np.broadcast_to(a, a.shape),
]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("types", ["ff", "dd", "fd", "df", "eg", "lh"])
def test_coordinates_may_have_any_layout_and_type(sheets, layout, types):
    triangles, *frames = sheets(3)
    frames = [np.round(100 * frame) for frame in frames]
    start, end = (layout(frame.astype(code)) for frame, code in zip(frames, types))
    mesh = Mesh(18, triangles)
    expected = mesh.impacts(*frames)
    assert len(expected) > 10 and (mesh.impacts(start, end) == expected).all()
    of_faces = expected[expected.kind == Kind.VERTEX_FACE]
    batch = Batch.indexed(start, end, of_faces.vertices)
    assert (batch.toi(Kind.VERTEX_FACE) == of_faces.time).all()
    is_single = types == "ff" and not isinstance(start, list)
    assert mesh.safe_step(start, end).positions.dtype == ("f" if is_single else "d")


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("code", np.typecodes["AllInteger"])
def test_indices_may_have_any_layout_and_integer_type(sheets, layout, code):
    triangles, start, end = sheets(3)
    mesh = Mesh(np.dtype(code).type(18), layout(triangles.astype(code)))
    assert (mesh.triangles == triangles).all()
    assert (mesh.impacts(start, end) == Mesh(18, triangles).impacts(start, end)).all()


def test_float64_is_not_narrowed_beside_float32(fall):
    mesh, start, end = fall
    end[0, 2] = 1e-300
    assert mesh.is_clear(start.astype(np.float32), end)
    assert not exact_ccd.vertex_face(start.astype(np.float32), end)


INEXACT = [
    2**53 + 1,
    np.int64(2**53 + 1),
    np.uint64(2**64 - 1),
    10**400,
    Fraction(1, 3),
]
if np.finfo(np.longdouble).nmant > 52:
    INEXACT += [
        1 + np.longdouble(2) ** -60,
        np.longdouble("1e400"),
        np.longdouble("1e-400"),
    ]


@pytest.mark.parametrize("number", INEXACT, ids=lambda x: type(x).__name__)
def test_a_number_that_float64_cannot_hold_is_refused(number):
    zero = type(number)(0)
    in_a_list = [[0.5, 0, 0], [0, number, 0]]
    for points in in_a_list, np.array([[zero] * 3, [zero, number, zero]]):
        with pytest.raises(ValueError, match=r"end\[1, 1\] is .* cannot hold exactly"):
            toi.vertex_vertex(np.eye(2, 3), points)
    with pytest.raises(ValueError, match="gap is .* cannot hold exactly"):
        toi.vertex_vertex(np.eye(2, 3), np.eye(2, 3), number)


def test_large_integers_that_float64_holds_are_accepted():
    start = np.array([[0, 0, 0], [2**62, 0, 0]])
    assert toi.vertex_vertex(start, [[0.0, 0, 0], [-3 * 2**62, 0, 0]]) == 0.25


def test_a_mesh_keeps_its_triangles_when_the_array_changes():
    triangles = np.array([[0, 1, 2]], np.uint32)
    mesh = Mesh(4, triangles)
    triangles[0, 0] = 3
    assert mesh.triangles.tolist() == [[0, 1, 2]]


@pytest.mark.parametrize("nothing", [[], np.zeros((0, 3)), np.zeros((0, 0), np.int32)])
def test_arrays_may_be_empty(nothing):
    mesh = Mesh(0, nothing, [])
    assert mesh.first_impact(nothing, nothing) is None
    assert mesh.impacts(nothing, nothing).vertices.shape == (0, 4)
    assert mesh.safe_step(nothing, nothing).positions.shape == (0, 3)
    assert exact_ccd.resolve(mesh, nothing, nothing, []).positions.shape == (0, 3)
    assert Batch([], []).vertex_face().shape == (0,)
    assert Batch.indexed(nothing, nothing, []).toi(Kind.EDGE_EDGE).shape == (0,)


@pytest.mark.parametrize(
    ("triangles", "error", "words"),
    [
        (
            [[0, 1, -1]],
            ValueError,
            r"triangles\[0, 2\] is -1, but must not be negative",
        ),
        (
            np.array([[0, 1, -128]], np.int8),
            ValueError,
            "is -128, but must not be negative",
        ),
        ([[0, 1, 4]], ValueError, r"triangles\[0, 2\] is 4, which is out of range"),
        ([[0, 1, 2**32 + 2]], ValueError, "is 4294967298, which is out of range"),
        (np.array([[0, 1, 2**63 + 2]], np.uint64), ValueError, "9223372036854775810"),
        ([[0, 1, 2**70]], ValueError, "out of range"),
        ([[0, 1, 1]], ValueError, "triangle 0 repeats vertex 1"),
        (
            [0, 1, 2],
            ValueError,
            r"triangles has shape \(3,\), but must have shape \(n, 3\)",
        ),
        ([[0, 1, 2], [0, 1]], ValueError, "triangles has no regular shape"),
        ([[0, 1, 2.5]], TypeError, "triangles must hold integers, not float64"),
        (np.ones((1, 3), bool), TypeError, "triangles must hold integers, not bool"),
    ],
)
def test_bad_indices_are_named(triangles, error, words):
    with pytest.raises(error, match=words):
        Mesh(4, triangles)


@pytest.mark.parametrize("bad", [np.nan, np.inf])
@pytest.mark.parametrize("code", "fdg")
def test_a_nan_or_an_infinity_is_named_by_every_kind_of_query(fall, bad, code):
    mesh, start, end = fall
    # The pair is far apart, so that no answer depends on the number.
    start[0] = end[0] = 99
    end = end.astype(code)
    end[2, 1] = bad
    queries = [
        exact_ccd.vertex_face,
        exact_ccd.segment_segment,
        toi.vertex_face,
        toi.tetrahedron,
        lambda a, b: exact_ccd.contact.edge_edge(a, b, 0),
        lambda a, b: Batch([a], [b]).vertex_face(),
        lambda a, b: Batch([a], [b]).toi(Kind.VERTEX_FACE),
        lambda a, b: rigid.Pair(Kind.VERTEX_FACE, a, None, None, b).time_of_impact(),
        mesh.is_clear,
        mesh.safe_step,
        lambda a, b: planar.Mesh(4, []).impacts(a[:, :2], b[:, :2]),
        lambda a, b: exact_ccd.resolve(mesh, a, b, np.ones(4)),
    ]
    for query in queries:
        with pytest.raises(ValueError, match="end point 2 .*NaN or infinite"):
            query(start, end)


def test_other_bad_arguments_are_named(fall):
    mesh, start, end = fall
    mistakes = {
        r"end has shape \(3, 3\), but must have shape \(4, 3\)": lambda: mesh.is_clear(
            start, end[:3]
        ),
        r"start has shape \(3, 4\)": lambda: mesh.is_clear(start.T, end.T),
        r"positions has shape \(12,\)": lambda: mesh.is_tangled(start.ravel()),
        r"start has shape \(3, 3\)": lambda: toi.edge_edge(start[:3], end[:3]),
        "3 points in a query": lambda: Batch([start[:3]], [end[:3]]).edge_edge(),
        r"queries\[0, 3\] is 4": lambda: Batch.indexed(start, end, [[0, 1, 2, 4]]),
        "query 0 names vertex 4": lambda: Batch.indexed(
            start, end, np.uint32([[0, 1, 2, 4]])
        ).edge_edge(),
        "gap is -1": lambda: mesh.is_clear(start, end, -1),
        "gap is NaN": lambda: mesh.is_clear(start, end, np.nan),
        "detection is 'odd'": lambda: mesh.is_clear(start, end, detection="odd"),
        "radii has 3 entries": lambda: mesh.set_radii([1, 1, 1]),
        "vertex is -1": lambda: mesh.is_obstacle(-1),
        "vertex_count is -1": lambda: Mesh(-1, []),
        "number of elements": lambda: Mesh(2**40, []),
        "not a valid Kind": lambda: toi.until(7, start, end),
    }
    for words, mistake in mistakes.items():
        with pytest.raises(ValueError, match=words):
            mistake()
    for points in start + 1j, start.astype(str), np.full((4, 3), None):
        with pytest.raises(TypeError, match="start.* real number"):
            mesh.is_clear(points, end)
