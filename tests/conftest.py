import pytest

import orbit_recovery as orb


@pytest.fixture(autouse=True)
def restore_memory_limit(monkeypatch):
    monkeypatch.setattr(orb.settings, "max_memory", orb.settings.max_memory)
