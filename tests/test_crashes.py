from tests.crashes import crash


def test_kill_9_loses_nothing_and_applies_nothing_by_half(folder):
    assert crash(folder, rounds=6, server_every=4) == 6
