"""Another kernel's distance under a Gaussian, which is flat at 0, so that a near-copy counts as a copy."""

from typing import Any

from kentropy.kernels.base import Kernel, Space
from kentropy.kernels.cosine import Cosine
from kentropy.kernels.graphs import WeisfeilerLehman
from kentropy.kernels.molecules import Tanimoto
from kentropy.kernels.pullback import Pullback
from kentropy.kernels.texts import Tfidf


class GaussianProfile(Kernel):
    """K = exp(-d² / (2 scale²)), d being the distance of `kernel`."""

    power = 2

    def __init__(self, kernel: Kernel, scale: float | None = None) -> None:
        super().__init__(scale)
        self.kernel = kernel

    def space(self, objects: Any, name: str = "X") -> Space:
        return self.kernel.space(objects, name)

    def spaces(self, first: Any, second: Any) -> tuple[Space, Space]:
        return self.kernel.spaces(first, second)

    def __repr__(self) -> str:
        return f"GaussianProfile({self.kernel!r}, scale={self.scale!r})"


def has_root_distance(kernel: Kernel) -> bool:
    """Whether the distance is the root of 1 less a similarity, which puts even near-copies far apart."""
    if isinstance(kernel, Pullback):
        return has_root_distance(kernel.kernel)
    return isinstance(kernel, Cosine | Tfidf | Tanimoto | WeisfeilerLehman)
