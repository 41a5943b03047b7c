"""The method's settings, under the package's own name."""

from rocksense.science.failure.settings import AlarmSettings, ClockSettings, FeatureSettings, TrainSettings

__all__ = ["AlarmSettings", "ClockSettings", "FeatureSettings", "TrainSettings"]
