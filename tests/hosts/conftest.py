from tests.transfer.conftest import coding  # noqa: F401
