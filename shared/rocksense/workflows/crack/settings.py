"""The settings of the crack workflows."""

from rocksense.science.crack.settings import ClipSettings, EventSettings, StorySettings, TrainSettings

__all__ = ["ClipSettings", "EventSettings", "StorySettings", "TrainSettings"]
