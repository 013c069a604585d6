"""Settings, declared once for ROS parameters, YAML files and the reference page."""

from __future__ import annotations

import hashlib
from typing import Annotated, Any

from pydantic import Field, field_validator, model_validator

from pcd_ros.settings.detector import DetectorSettings
from pcd_ros.settings.envelope import EnvelopeSettings
from pcd_ros.settings.expectations import Expectation
from pcd_ros.settings.faults import Fault
from pcd_ros.settings.group import Group
from pcd_ros.settings.inputs import InputSettings
from pcd_ros.settings.planner import PlannerSettings
from pcd_ros.settings.reference import ReferenceSettings
from pcd_ros.settings.risk import RiskSettings


class Rule(Group):
    """Quality must exceed `quality` with more than `probability`."""

    quality: float = Field(gt=0, lt=1)
    """Threshold on IoU times confidence."""
    probability: float = Field(gt=0, lt=1)
    """Threshold on the probability of exceeding it."""


class RuleSettings(Rule):
    """A rule for all classes, some of which may have a quality of their own."""

    quality_by_class: dict[str, Annotated[float, Field(gt=0, lt=1)]] = {}
    """The threshold for single classes, in place of `quality`."""


DEFAULT_CLASSES = {
    "vehicle": ("car", "van", "truck", "bus"),
    "pedestrian": ("person",),
    "cyclist": ("bicycle", "motorcycle", "motorbike", "rider", "bicyclist", "motorcyclist"),
}
# A narrow box overlaps less at the same error. These classes get 5/7 of the quality, the ratio of KITTI's two IoUs.
NARROW_CLASSES = ("pedestrian", "cyclist")
DEFAULT_RULES = {
    name: RuleSettings(quality=quality, probability=probability, quality_by_class=dict.fromkeys(NARROW_CLASSES, narrow))
    for name, quality, narrow, probability in [
        ("warning", 0.3, 0.2, 0.5),
        ("nominal", 0.5, 0.35, 0.5),
        ("braking", 0.5, 0.35, 0.8),
    ]
}


class Settings(Group):
    """Everything that the three stages and the tools around them can be told."""

    base_frame: str = Field("base_link", min_length=1)
    """The frame that distances are measured from; x points forward and z up."""
    classes: dict[str, tuple[str, ...]] = Field(DEFAULT_CLASSES, min_length=1)
    """Each class, and the detector labels that count as it."""
    required_classes: tuple[str, ...] = ()
    """The classes without which there is no top-level range. Empty means all, but for the default `cyclist`."""
    rules: dict[str, RuleSettings] = DEFAULT_RULES
    """Rules by name, over the three defaults. `braking` sets the top-level range. A `quality` holds for every class."""
    inputs: InputSettings = InputSettings()
    detector: DetectorSettings = DetectorSettings()
    reference: ReferenceSettings = ReferenceSettings()
    envelope: EnvelopeSettings = EnvelopeSettings()
    planner: PlannerSettings = PlannerSettings()
    risk: RiskSettings = RiskSettings()
    faults: dict[str, Fault] = {}
    """Faults by name, injected by `pcd replay`, `pcd play` and `pcd simulate`. The nodes ignore them."""
    expectations: dict[str, Expectation] = {}
    """Checks on the envelope by name. The nodes ignore them."""

    @field_validator("rules", mode="before")
    @classmethod
    def _over_default_rules(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        rules: dict[str, Any] = {name: rule.model_dump() for name, rule in DEFAULT_RULES.items()}
        for name, rule in given.items():
            own = rule.model_dump() if isinstance(rule, Rule) else rule
            if isinstance(own, dict) and name in rules:
                by_class = own.get("quality_by_class", {})
                if "quality" not in own and isinstance(by_class, dict):
                    by_class = rules[name]["quality_by_class"] | by_class
                own = rules[name] | own | {"quality_by_class": by_class}
            rules[name] = own
        return rules

    @model_validator(mode="after")
    def _named_classes_exist(self) -> Settings:
        named = {"required_classes": set(self.required_classes)}
        for title, rule in self.rules.items():
            named[f"rules.{title}.quality_by_class"] = set(rule.quality_by_class) - set(NARROW_CLASSES)
        for setting, names in named.items():
            if unknown := names - set(self.classes):
                raise ValueError(f"{setting} names {min(unknown)!r}; the classes are {', '.join(self.classes)}")
        return self

    def required(self) -> tuple[str, ...]:
        """The classes without which there is no top-level range."""
        default = ("vehicle", "pedestrian") if self.classes == DEFAULT_CLASSES else tuple(self.classes)
        return self.required_classes or default

    def rules_of(self, class_name: str) -> dict[str, Rule]:
        """The rules of one class, by name. The class need not be one of `classes`."""
        return {
            title: Rule(quality=rule.quality_by_class.get(class_name, rule.quality), probability=rule.probability)
            for title, rule in self.rules.items()
        }

    def sha256(self) -> str:
        """The hash of all settings, defaults included."""
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()

    def class_of(self, label: str) -> str:
        """The class that a detector's label counts as, in any letter case; empty if none."""
        label = label.strip().lower()
        for name, labels in self.classes.items():
            if any(label == known.lower() for known in (name, *labels)):
                return name
        return ""
