"""Import the copy of NTU-Fi HumanID that you downloaded from SenseFi, and count its walks."""

import argparse
import sys

import numpy as np
import pandas as pd

from wisense_lite import WisenseError, load_dataset
from wisense_lite.data.registry import import_dataset

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("path", help="the zip, or the folder that it unpacks to")
try:
    import_dataset("ntu-fi-humanid", parser.parse_args().path)
except WisenseError as error:
    sys.exit(str(error))

data = load_dataset("ntu-fi-humanid")
print(data, data.source.credit, sep="\n")
person = np.array(data.classes)[data.labels]
print(pd.crosstab(person, data.groups["part"], rownames=["person"], colnames=["part"]))
