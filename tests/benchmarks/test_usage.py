from benchmarks.usage.simulation import Scenario, Simulation


def test_the_briefing_learns_from_ratings_gives_new_memories_a_turn_and_ignores_repetition(
    services, settings
):
    settings.EMBEDDING_MODEL = "none"

    unrated, once, often = (
        Simulation(Scenario(memories=20, days=6, people=5, **options)).run()
        for options in ({"rates": False}, {"repeats": 1}, {"repeats": 3})
    )

    assert once.useful > unrated.useful
    assert once.junk < unrated.junk
    assert once.new_briefed == 1
    assert often == once
