"""The GIL, shared meshes, filters, and forked processes."""

import multiprocessing
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import exact_ccd
import numpy as np
import pytest
from exact_ccd import Batch, Kind, Mesh, rigid, toi


def lets_others_run(query):
    """Whether a waiting thread gets the GIL, while the interpreter never asks this one for it."""
    go, ran = threading.Event(), []
    other = threading.Thread(target=lambda: ran.append(go.wait()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        go.set()
        for _ in range(20_000):
            query()
            if ran:
                return True
        return False
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_queries_release_the_gil(fall):
    # NumPy releases it too, but not for arrays that are so small.
    mesh, start, end = fall
    batch, masses = Batch([start], [end]), np.array([1.0, 0, 0, 0])
    still = rigid.Motion([0, 0, 0], [0, 0, 0, 1], [0, 0, 0], [0, 0, 0, 1])
    assert not lets_others_run(lambda: still.position(start[0], 0))
    queries = [
        lambda: exact_ccd.vertex_face(start, end),
        lambda: toi.vertex_face(start, end),
        lambda: rigid.vertex_face(start, still, still),
        lambda: batch.toi(Kind.VERTEX_FACE),
        lambda: mesh.first_impact(start, end),
        lambda: mesh.is_tangled(start),
        lambda: exact_ccd.resolve(mesh, start, end, masses),
    ]
    assert [lets_others_run(query) for query in queries] == [True] * len(queries)


@pytest.mark.parametrize("keeps", [None, lambda pair: pair.kind == Kind.EDGE_EDGE])
def test_threads_that_share_a_mesh_get_their_own_answers(sheets, keeps):
    mesh = Mesh(2 * 24**2, sheets(24)[0])

    def times(seed):
        return mesh.impacts(*sheets(24, seed)[1:], filter=keeps).time.tolist()

    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(times, range(8)))
    assert found == list(map(times, range(8))) and found[0] != found[1]


def test_an_exception_in_a_filter_reaches_the_caller_and_leaves_the_mesh_usable(sheets):
    triangles, start, end = sheets(24)
    mesh = Mesh(len(start), triangles)
    expected = mesh.first_impact(start, end)
    with pytest.raises(ZeroDivisionError):
        mesh.impacts(start, end, filter=lambda pair: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        exact_ccd.resolve(
            mesh, start, end, np.ones(len(start)), filter=lambda pair: 1 / 0
        )
    with pytest.raises(RuntimeError, match="a filter must not use a mesh"):
        mesh.impacts(start, end, filter=lambda pair: mesh.is_tangled(start))
    assert (
        mesh.first_impact(start, end, filter=lambda pair: len(mesh.triangles))
        == expected
    )


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_can_query_after_its_parent_has(sheets):
    triangles, start, end = sheets(100)
    mesh = Mesh(len(start), triangles)
    expected = mesh.first_impact(start, end)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(mesh.first_impact(start, end) != expected), daemon=True
    )
    child.start()
    child.join(60)
    assert child.exitcode == 0
