from concurrent.futures import ThreadPoolExecutor, wait

from memories.search import vectors
from streams.log.replay import rebuild


def test_a_rebuild_that_ends_during_a_recall_does_not_change_its_answer(
    words_alone, team, owner, found, monkeypatch
):
    first, second = owner.record("Kafka consumers lag"), owner.record("Certificates expire")
    owner.call("revise_memory", slug=first, expected_version=1, body="Renumbered in the index")
    measure, rebuilds = vectors.measure, []

    with ThreadPoolExecutor(1) as worker:

        def measure_after_a_rebuild(*arguments):
            rebuilds.append(worker.submit(rebuild, team.id))
            wait(rebuilds, timeout=0.5)  # which runs out if the rebuild waits for this recall
            return measure(*arguments)

        monkeypatch.setattr(vectors, "measure", measure_after_a_rebuild)
        answer = found(owner, "kafka")
        monkeypatch.undo()

    assert answer == [first]
    assert rebuilds[0].result() > 0
    assert found(owner, "certificates") == [second]
