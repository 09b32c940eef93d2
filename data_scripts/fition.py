"""Download Fition from its owner, and count each person's recordings."""

import numpy as np
import pandas as pd

from wisense_lite import load_dataset

data = load_dataset("fition")
print(data, data.source.credit, sep="\n")
activity = np.array(data.classes)[data.labels]
print(pd.crosstab(activity, data.groups["person"], rownames=["activity"], colnames=["person"]))
