"""The words by which detectors and data sets name each kind of road user."""

import re
from functools import lru_cache

CAR = "car auto automobile sedan suv pickup taxi"
VAN = "van minibus"
TRUCK = "truck bus lorry trailer tram coach tractor"
PERSON = "person pedestrian people human worker adult child children kid man woman walker runner officer"
CYCLE = "cyclist bicyclist motorcyclist rider bicycle bike motorcycle motorbike moped scooter"


@lru_cache(maxsize=1024)
def means(label: str, words: str) -> bool:
    """Whether a label such as `ConstructionWorkers` or `vehicle.car` has one of these words in it."""
    found = re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", label).lower())
    return not {*found, *(word.removesuffix("s") for word in found)}.isdisjoint(words.split())
