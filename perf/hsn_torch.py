"""The harmonic surface network and its losses in PyTorch, for a whole step's shapes at once.

The formulas are those of kernels/network_kernels.hpp. Features are complex: (2 streams, points,
channels), with the points of all shapes one after another. Shapes 2g and 2g + 1 are a pair.
"""

import math
from dataclasses import dataclass
from itertools import pairwise

import torch
from torch import Tensor

from .arrays import Arrays

RINGS = 4
BANDS = RINGS - 1
FRACTIONS = 1 << 8
TURN = 1 << 16
SOFTENING = 1e-6
LOSSES = ("bijectivity", "orthogonality", "laplacian", "descriptor", "teacher")


@dataclass
class Discs:
    """Each point and its neighbours, padded with terms of weight zero to one length."""

    neighbours: Tensor  # (points · length)
    stencil: Tensor  # (stream in, points, stream out · ring, length)


@dataclass
class Parents:
    """The ties from a level's points to the next coarser level's."""

    count: int
    index: Tensor  # (points)
    down: Tensor  # (2, points, 1): from the parent's frame into the point's.
    up: Tensor  # The reverse, times the point's share of its parent.


def padded_edges(level: Arrays, length: int) -> tuple[Tensor, Tensor, Tensor, Tensor, Tensor]:
    """j, r (in rings), θ, φ and w of one shape's edges: (points, length), the centre first."""
    starts, links, angles = (level.tensor(name) for name in ("starts", "links", "angles"))
    areas = level.tensor("areas")
    edge = starts[:-1:BANDS, None] + torch.arange(-1, length - 1, device=starts.device)
    present = edge < starts[BANDS::BANDS, None]
    edge = edge.clamp(0, len(links) - 1)
    band = (torch.bucketize(edge, starts, right=True) - 1) % BANDS
    j = links[edge] // FRACTIONS
    r = band + (links[edge] % FRACTIONS).to(areas.dtype) / (FRACTIONS - 1)
    theta = (angles[edge] // TURN).to(areas.dtype) * (2 * math.pi / TURN)
    phi = (angles[edge] % TURN).to(areas.dtype) * (2 * math.pi / TURN)
    j[:, 0] = torch.arange(len(areas), device=j.device)
    r[:, 0] = phi[:, 0] = 0
    return j, r, theta, phi, present * areas[j] * level.tensor("inverse_disc_areas")[:, None]


def read_discs(levels: list[Arrays]) -> Discs:
    length = 1 + max(int(level.tensor("starts")[::BANDS].diff().max()) for level in levels)
    shapes = [padded_edges(level, length) for level in levels]
    j, r, theta, phi, weight = (torch.stack(part) for part in zip(*shapes, strict=True))
    j += j.shape[1] * torch.arange(len(levels), device=j.device)[:, None, None]
    r, theta, phi, weight = (part.flatten(0, 1)[:, None] for part in (r, theta, phi, weight))
    rings = torch.arange(RINGS, device=r.device)[:, None]
    radial = weight * (1 - (r - rings).abs()).clamp(min=0)

    def between(m: int, to: int) -> Tensor:
        terms = torch.polar(radial, (to - m) * theta + m * phi)
        if m != to:
            terms[:, :, 0] = 0  # The centre has no direction.
        return terms

    stencil = [torch.cat([between(m, 0), between(m, 1)], dim=1) for m in (0, 1)]
    return Discs(j.flatten(), torch.stack(stencil))


def read_parents(levels: list[Arrays], coarser: int) -> Parents:
    links = [level.part("parents").records("links", "i4,f4,f4,f4") for level in levels]
    index, cosine, sine, share = (torch.stack(part) for part in zip(*links, strict=True))
    index += coarser * torch.arange(len(levels), device=index.device)[:, None]
    turn = torch.complex(cosine, sine).flatten()
    down = torch.stack([torch.ones_like(turn), turn])[..., None]
    return Parents(len(levels) * coarser, index.flatten(), down, down.conj() * share.view(-1, 1))


class Batch:
    """A step's shapes, with all that does not depend on the weights worked out beforehand."""

    def __init__(self, step: Arrays) -> None:
        shapes = step.parts("shapes")
        levels = [
            list(level) for level in zip(*(shape.parts("levels") for shape in shapes), strict=True)
        ]
        self.discs = [read_discs(level) for level in levels]
        self.parents = [
            read_parents(level, len(coarser[0].tensor("areas")))
            for level, coarser in pairwise(levels)
        ]
        self.inputs, self.values, self.basis, self.projector, self.latent = (
            torch.stack([shape.tensor(name) for shape in shapes])
            for name in ("inputs", "values", "basis", "projector", "latent")
        )
        count = int(step.part("settings").number("commuted_descriptors"))
        first = step.tensor("first_descriptors").repeat_interleave(2)
        self.commuted = first[:, None, None] + torch.arange(count, device=first.device)


def magnitude(x: Tensor) -> Tensor:
    return (torch.view_as_real(x).square().sum(-1) + SOFTENING).sqrt()


def unit_rows(x: Tensor) -> Tensor:
    return x * (x.square().sum(-1, keepdim=True) + SOFTENING).rsqrt()


def dense(x: Tensor, weights: Tensor) -> Tensor:
    return x @ weights.to(x.dtype)


class Network:
    """The U-ResNet. Its parameters are one flat tensor, laid out as by Architecture in C++."""

    def __init__(self, settings: Arrays, inputs: int) -> None:
        self.widths, self.down_blocks, self.up_blocks = (
            settings.tensor(name).tolist() for name in ("widths", "down_blocks", "up_blocks")
        )
        self.shapes: dict[str, tuple[int, ...]] = {}
        for level, width in enumerate(self.widths):
            finer = self.widths[level - 1]
            self.shapes[f"widen {level}"] = (finer, width) if level else (inputs, 2 * width)
            for layer in range(2 * (self.down_blocks[level] + self.up_blocks[level])):
                self.shapes[f"radial {level} {layer}"] = (2, 2, RINGS, width, width)
                self.shapes[f"phase {level} {layer}"] = (2, 2, 1, width, width)
                self.shapes[f"bias {level} {layer}"] = (2, 1, width)
            if level:
                self.shapes[f"narrow {level}"] = (width, finer)
        channels = int(settings.number("descriptor_channels"))
        self.shapes["head"] = (self.widths[0], channels)
        self.shapes["head bias"] = (2, 1, channels)
        self.shapes["matching"] = (channels, int(settings.number("matching_channels")))

    def split(self, parameters: Tensor) -> dict[str, Tensor]:
        parts = parameters.split([math.prod(shape) for shape in self.shapes.values()])
        return {
            name: part.view(shape)
            for (name, shape), part in zip(self.shapes.items(), parts, strict=True)
        }

    def descriptors(self, weights: dict[str, Tensor], batch: Batch) -> Tensor:
        """(shapes, points, channels), unit rows."""
        scalars = torch.complex(*(batch.inputs.flatten(0, 1) @ weights["widen 0"]).chunk(2, dim=1))
        x = self.descend(weights, batch, 0, torch.stack([scalars, torch.zeros_like(scalars)]))
        real, imaginary = torch.view_as_real(x).movedim(-1, 0) @ weights["head"]
        lengths = (real.square() + imaginary.square() + SOFTENING).sqrt()
        f = (lengths + weights["head bias"]).relu().sum(0)
        return unit_rows(f).unflatten(0, batch.inputs.shape[:2])

    def descend(self, weights: dict[str, Tensor], batch: Batch, level: int, x: Tensor) -> Tensor:
        down, up = self.down_blocks[level], self.up_blocks[level]
        for index in range(down):
            x = block(weights, batch.discs[level], level, index, x)
        if level + 1 < len(self.widths):
            ties = batch.parents[level]
            pooled = x.new_zeros(2, ties.count, x.shape[2]).index_add(1, ties.index, ties.up * x)
            coarse = dense(pooled, weights[f"widen {level + 1}"])
            coarse = self.descend(weights, batch, level + 1, coarse)
            coarse = dense(coarse, weights[f"narrow {level + 1}"])
            x = x + ties.down * coarse.index_select(1, ties.index)
        for index in range(down, down + up):
            x = block(weights, batch.discs[level], level, index, x)
        return x


def convolve(discs: Discs, x: Tensor, radial: Tensor, phase: Tensor) -> Tensor:
    """Two batched products. Autograd keeps the rings' sums, and nothing for each edge."""
    _, points, channels = x.shape
    gathered = x.index_select(1, discs.neighbours).view(2, points, -1, channels)
    sums = (discs.stencil @ gathered).view(2, points, 2, RINGS, channels)
    return torch.einsum("mptri,mtrio->tpo", sums, radial * torch.exp(1j * phase))


def rectify(x: Tensor, bias: Tensor) -> Tensor:
    return x * (1 + bias / magnitude(x)).relu()


def block(weights: dict[str, Tensor], discs: Discs, level: int, index: int, x: Tensor) -> Tensor:
    first, second = (f"{level} {2 * index + layer}" for layer in (0, 1))
    y = convolve(discs, x, weights[f"radial {first}"], weights[f"phase {first}"])
    y = rectify(y, weights[f"bias {first}"])
    y = convolve(discs, y, weights[f"radial {second}"], weights[f"phase {second}"])
    return rectify(x + y, weights[f"bias {second}"])


def partners(x: Tensor) -> Tensor:
    """Swaps the two shapes of every pair."""
    return x.unflatten(0, (-1, 2)).flip(1).flatten(0, 1)


def spectral_gaps(values_1: Tensor, values_2: Tensor) -> Tensor:
    largest = torch.maximum(values_1[:, -1], values_2[:, -1])
    return (values_1[:, None, :] - values_2[:, :, None]) / largest[:, None, None]


def map_systems(gram: Tensor, gaps: Tensor, settings: Arrays) -> Tensor:
    """(maps, row, size, size)."""
    diagonal = settings.number("map_regularisation") * gaps.square() + settings.number("map_ridge")
    return gram[:, None] + torch.diag_embed(diagonal)


def map_losses(f: Tensor, batch: Batch, settings: Arrays) -> list[Tensor]:
    spectral = batch.projector @ f
    gaps = spectral_gaps(batch.values, partners(batch.values))
    systems = map_systems(spectral @ spectral.mT, gaps, settings)
    # The backward pass of LU is one more solve; that of a Cholesky factor costs far more.
    sides = partners(spectral) @ spectral.mT
    fmap = torch.linalg.solve_ex(systems, sides[..., None]).result[..., 0]

    chosen = f.gather(2, batch.commuted.expand(-1, f.shape[1], -1))
    scaled = (chosen[..., None] * batch.basis[:, :, None]).flatten(2)
    multipliers = (batch.projector @ scaled).unflatten(2, (chosen.shape[2], -1)).transpose(1, 2)
    identity = torch.eye(fmap.shape[1], device=f.device, dtype=f.dtype)
    errors = [
        fmap @ partners(fmap) - identity,
        fmap.mT @ fmap - identity,
        gaps * fmap,
        fmap[:, None] @ multipliers - partners(multipliers) @ fmap[:, None],
    ]
    return [error.square().mean() for error in errors]


def teacher_loss(matching: Tensor, latent: Tensor, settings: Arrays) -> Tensor:
    # A softmax over the keys q ignores the term |p|² of the squared distance from p.
    keys = partners(latent)
    precision = settings.number("teacher_sigma") ** -2
    offsets = -precision / 2 * keys.square().sum(-1)[:, None]
    target = torch.baddbmm(offsets, latent, keys.mT, alpha=precision).softmax(-1)
    scores = matching / settings.number("teacher_temperature") @ partners(matching).mT
    return torch.nn.functional.cross_entropy(scores.flatten(0, 1), target.flatten(0, 1))


def losses(network: Network, parameters: Tensor, batch: Batch, settings: Arrays) -> Tensor:
    """The weighted LOSSES, each a mean over the step's maps."""
    weights = network.split(parameters)
    f = network.descriptors(weights, batch)
    terms = map_losses(f, batch, settings)
    if settings.number("teacher_weight") > 0:
        terms.append(teacher_loss(unit_rows(f @ weights["matching"]), batch.latent, settings))
    else:
        terms.append(f.new_zeros(()))
    return torch.stack(
        [settings.number(f"{name}_weight") * term for name, term in zip(LOSSES, terms, strict=True)]
    )
