import pytest

from pcd_ros.errors import InputError
from pcd_ros.settings import Settings
from pcd_ros.settings.file import parameters_of, settings_from


@pytest.mark.parametrize(
    ("given", "qualities"),
    [
        ({}, [0.5, 0.35, 0.35]),
        ({"rules.braking.probability": 0.9}, [0.5, 0.35, 0.35]),
        ({"rules.braking.quality": 0.6}, [0.6, 0.6, 0.6]),
        ({"rules.braking.quality_by_class.cyclist": 0.3}, [0.5, 0.35, 0.3]),
        ({"rules.braking.quality": 0.6, "rules.braking.quality_by_class.cyclist": 0.3}, [0.6, 0.6, 0.3]),
    ],
)
def test_a_quality_holds_for_every_class_unless_it_is_set_by_class(given, qualities):
    settings = settings_from(given)
    for same in (settings, settings_from(parameters_of(settings)), Settings.model_validate(settings.model_dump())):
        assert [same.rules_of(name)["braking"].quality for name in same.classes] == qualities


def test_a_misspelt_class_is_refused():
    with pytest.raises(InputError, match="'vehicel'"):
        settings_from({"rules.braking.quality_by_class.vehicel": 0.6})


def test_the_default_cyclist_is_not_required_and_all_of_a_users_classes_are():
    assert Settings().required() == ("vehicle", "pedestrian")
    assert Settings(classes={"vehicle": ["car"], "cyclist": ["bicycle"]}).required() == ("vehicle", "cyclist")
