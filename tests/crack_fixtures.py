"""What the crack tests share. Those that need ResNet's weights skip without them, except in CI."""

import os

import pytest

from rocksense import crack
from rocksense.errors import SetupError
from rocksense.workflows.crack.network import network


@pytest.fixture(scope="session")
def resnet():
    try:
        return network()
    except SetupError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


@pytest.fixture(scope="session")
def crack_examples(tmp_path_factory):
    return crack.write_examples(tmp_path_factory.mktemp("crack-examples"))


@pytest.fixture(scope="session")
def crack_training(resnet, crack_examples):
    """The model file and the result of training on the examples."""
    return crack.train(crack_examples.clips)


@pytest.fixture(scope="session")
def crack_model(crack_training):
    return crack.load(crack_training[0])


@pytest.fixture(scope="session")
def crack_prediction(crack_examples, crack_model):
    return crack.predict(crack_examples.recording, crack_model, load_log=crack_examples.load_log)
