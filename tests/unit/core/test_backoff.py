from addon_core.backoff import Backoff


def test_delay_doubles_up_to_max_delay_and_restarts_after_reset():
    backoff = Backoff(1, 8)
    for expected_delay in (1, 2, 4, 8, 8):
        assert expected_delay * 0.75 <= backoff.get_next_delay() <= expected_delay
    backoff.reset()
    assert backoff.get_next_delay() <= 1
