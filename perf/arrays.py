"""Reads the folders of .npy files that device_benchmark writes."""

from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor


class Arrays:
    """One folder. Tensors arrive on `device`: reals as `dtype`, and integers as int64."""

    def __init__(self, folder: Path, device: str, dtype: torch.dtype) -> None:
        self.folder, self.device, self.dtype = folder, device, dtype
        self.numbers: dict[str, float] = {}

    def part(self, name: str) -> "Arrays":
        return Arrays(self.folder / name, self.device, self.dtype)

    def parts(self, name: str) -> list["Arrays"]:
        count = len(list((self.folder / name).iterdir()))
        return [self.part(f"{name}/{index}") for index in range(count)]

    def number(self, name: str) -> float:
        """Read once, so that a timed step may ask for it."""
        if name not in self.numbers:
            self.numbers[name] = float(self.load(name))
        return self.numbers[name]

    def tensor(self, name: str) -> Tensor:
        return self.convert(self.load(name))

    def records(self, name: str, layout: str) -> list[Tensor]:
        """The members of an array of structs, whose types are as in "i4,f4"."""
        records = self.load(name).view(layout)
        return [self.convert(records[member]) for member in records.dtype.names or ()]

    def load(self, name: str) -> NDArray[np.generic]:
        array: NDArray[np.generic] = np.load(self.folder / f"{name}.npy")
        return array

    def convert(self, array: NDArray[np.generic]) -> Tensor:
        if array.dtype.kind == "f":
            return torch.from_numpy(array.copy()).to(self.device, self.dtype)
        return torch.from_numpy(array.astype(np.int64)).to(self.device)
