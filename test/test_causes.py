from dataclasses import replace

from pcd_ros.causes import Cause, summarised


def test_a_sentence_has_its_class_the_change_the_cause_and_what_else_is_known():
    few = Cause.TOO_FEW_OBJECTS.given(objects=3, needed=14)
    whole = replace(few, class_name="vehicle", change=Cause.DARKER, also=(Cause.PROFILE_LACKS_CONDITIONS.given(),))
    assert whole.sentence == (
        "vehicle: it has become darker; too few objects so far (3 of at least 14); "
        "the profile has no conditions like these"
    )


def test_a_summary_covers_the_figures_that_a_cause_had_and_inputs_stay_apart():
    few = [Cause.TOO_FEW_OBJECTS.given(objects=objects, needed=14) for objects in (3, 12, 7)]
    silent = [Cause.INPUT_SILENT.given(name=name, seconds=1.0) for name in ("/cam0", "/cam1")]
    assert list(summarised(few + silent)) == [
        "too few objects so far (3 to 12 of at least 14)",
        "/cam0 silent for 1.0 s",
        "/cam1 silent for 1.0 s",
    ]


def test_free_text_is_passed_on_as_it_is_and_does_not_split_a_summary():
    turned = [Cause.MISCALIBRATED.given(detail=f"{{it}} turned {degrees}°") for degrees in (3, 4, 5)]
    assert list(summarised(turned)) == ["camera miscalibrated: {it} turned 3°, and later {it} turned 5°"]
