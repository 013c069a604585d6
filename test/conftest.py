import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
if os.environ.get("ROS_DISTRO") == "humble":  # which has no discovery range
    os.environ["ROS_LOCALHOST_ONLY"] = "1"
os.environ["ROS_DOMAIN_ID"] = str(20 + os.getpid() % 80)
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real recordings, which their licences keep out of the repository."""
    folder = Path(os.environ.get("PCD_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not (folder / "bags").is_dir():
        end = pytest.fail if "PCD_TEST_DATA" in os.environ else pytest.skip
        end(f"no recordings in {folder}; PCD_TEST_DATA names another folder")
    return folder
