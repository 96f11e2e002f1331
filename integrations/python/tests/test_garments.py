"""Untangling a real body and dress, judged by ipctk."""

import ipctk
import numpy as np
import pytest
from exact_ccd import Layer, Untangler, untangle

GAP = 0.0003


class Kick:
    def __init__(self, folder):
        self.arrays = dict(np.load(folder / "garments" / "kick.npz"))
        body, dress = self.arrays["body_faces"], self.arrays["dress_faces"]
        faces = np.vstack([body, dress + self.arrays["body"].shape[1]])
        self.edges = ipctk.edges(faces)
        self.mesh = ipctk.CollisionMesh(self.points(0), self.edges, faces)

    def points(self, frame):
        own = [self.arrays[name][frame] for name in ("body", "dress")]
        return np.vstack(own).astype(float)

    def layers(self, frame):
        return [
            Layer(self.arrays[name][frame], self.arrays[f"{name}_faces"])
            for name in ("body", "dress")
        ]

    def judge(self, frame, result, most_mean_move):
        before, after = self.points(frame), np.vstack(result.positions).astype(float)
        assert ipctk.has_intersections(self.mesh, before)
        assert result.is_clear and not ipctk.has_intersections(self.mesh, after)
        assert np.linalg.norm(after - before, axis=1).mean() < most_mean_move
        was, now = (
            np.linalg.norm(np.diff(own[self.edges], axis=1)[:, 0], axis=1)
            for own in (before, after)
        )
        assert np.percentile(abs(now / was - 1), 99) < 0.05
        assert (now - was).max() < np.median(was) / 2


@pytest.mark.parametrize(("frame", "move"), [(10, 2e-4), (30, 2e-4), (45, 2e-3)])
def test_frame_comes_out_clear_and_near_its_input(data, frame, move):
    kick = Kick(data)
    kick.judge(frame, untangle(kick.layers(frame), gap=GAP), move)


def test_frames_follow_each_other_with_no_jump(data):
    kick, untangler = Kick(data), Untangler(gap=GAP)
    for frame in range(20, 23):
        result = untangler.next_frame(kick.layers(frame))
        kick.judge(frame, result, 2e-4)
        assert not result.is_jump
