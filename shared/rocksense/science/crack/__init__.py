"""Crack type from sound (Applied Sciences 13:7654): events, spectrograms, ResNet-18 and a Gaussian process."""
