"""What is asked of a network model: which regulators, which targets, and what is known already."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from genetide.network.design import Design
from genetide.network.levels import Levels


@dataclass(frozen=True)
class Question:
    """The genes of one network, with their levels at the points of the design.

    Attributes:
        design: The points.
        regulators: Regulators x points.
        targets: The names of the rows of `levels`.
        levels: Of the targets.
        inputs: Treatments x points.
        listed: The user's prior, by position among the targets and regulators.
    """

    design: Design
    regulators: pd.DataFrame
    targets: pd.Index
    levels: Levels
    inputs: pd.DataFrame
    listed: np.ndarray

    @property
    def own(self) -> np.ndarray:
        """By target, its place among the regulators or -1."""
        return self.regulators.index.get_indexer(self.targets)
