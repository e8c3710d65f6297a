from collections.abc import Mapping
from typing import Any


def actor_name(actor: Mapping[str, Any]) -> str:
    """Who did something, in the words that every page, command and hook uses."""
    name = _person_via_agent(actor) or "Stoat"
    if (imported := actor.get("imported")) is None:
        return name
    claimed = _person_via_agent(imported)
    return f"{name} (imported, said to be by {claimed})" if claimed else f"{name} (imported)"


def _person_via_agent(who: Mapping[str, Any]) -> str:
    return " via ".join(filter(None, (who.get("person"), who.get("agent"))))
