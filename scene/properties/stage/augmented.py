"""The augmented view's settings."""

from ....engine.augmented.settings import AugmentedSettings
from ..declared import property_group

SCENE_GROUPS = {"augmented": property_group(AugmentedSettings)}
