"""Other models, and models that fail."""

import shutil
import socket

import numpy as np
import onnx
import pytest
from django.conf import settings as configured
from onnx import helper, numpy_helper

from memories.search import embedder
from memories.search.models import SectionEmbedding
from streams.tenancy import in_team
from tests.support.waiting import wait_until

PARAPHRASE = "ssl cert is outdated"


@pytest.fixture(scope="module")
def wide_model(services, tmp_path_factory):
    """The default model widened to 768 dimensions with a constant, so that all its cosines are high."""
    wait_until(embedder.embedder, "the embedding model")
    folder = tmp_path_factory.mktemp("models") / "wide"
    shutil.copytree(configured.MODEL_DIR / configured.EMBEDDING_MODEL.replace("/", "--"), folder)
    file = folder / "onnx" / "model_quantized.onnx"
    network = onnx.load(file)
    network.graph.initializer.extend(
        [
            numpy_helper.from_array(np.array([0, 0, 0, 0, 0, 384]), "widening"),
            numpy_helper.from_array(np.array(0.6, np.float32), "filling"),
        ]
    )
    network.graph.node.append(
        helper.make_node("Pad", [network.graph.output[0].name, "widening", "filling"], ["wide"])
    )
    network.graph.output[0].CopyFrom(helper.make_tensor_value_info("wide", onnx.TensorProto.FLOAT, None))
    onnx.save(network, file)
    return folder


def progress(agent):
    status = agent.call("status")
    return status["semantic"], status["pending_embeddings"]


def test_with_no_model_recall_says_that_it_is_on_words_alone(words_alone, five, owner):
    answer = owner.call("recall", query="certbot")
    assert (answer["status"], answer["semantic"]) == ("FOUND", False)
    assert progress(owner) == (False, 0)


def test_a_change_of_model_embeds_again_and_never_mixes_vectors(
    five, team, owner, found, wide_model, settings
):
    settings.EMBEDDING_MODEL = str(wide_model)
    assert wait_until(embedder.embedder).dimensions == 768
    assert progress(owner) == (True, 5)
    assert (found(owner, "certbot"), found(owner, PARAPHRASE)) == (["tls"], [])
    team.work()
    assert progress(owner) == (True, 0)
    assert found(owner, PARAPHRASE) == ["tls"]
    assert found(owner, "how do I centre a div") == []
    with in_team(team.id):
        assert {len(section.vector) for section in SectionEmbedding.objects.all()} == {768}


def test_vectors_catch_up_once_a_broken_model_is_mended(
    team, owner, found, wide_model, tmp_path, settings, monkeypatch
):
    monkeypatch.setattr(embedder, "RETRY_SECONDS", 0.2)
    shutil.copytree(wide_model, tmp_path / "model", ignore=shutil.ignore_patterns("*.onnx"))
    (tmp_path / "model/onnx/model_quantized.onnx").write_text("half a download")
    settings.EMBEDDING_MODEL = str(tmp_path / "model")
    slug = owner.record("Rotate the TLS certificate", body="Run certbot renew before it expires.")
    answer = owner.call("recall", query="certbot")
    assert (answer["status"], answer["semantic"], progress(owner)) == ("FOUND", False, (False, 1))

    shutil.copy(wide_model / "onnx/model_quantized.onnx", tmp_path / "whole")
    (tmp_path / "whole").replace(tmp_path / "model/onnx/model_quantized.onnx")
    team.work()
    assert progress(owner) == (True, 0)
    assert found(owner, PARAPHRASE) == [slug]


def test_a_model_that_fails_on_a_query_costs_only_the_meaning(five, owner, monkeypatch, caplog):
    def fail(self, text):
        raise RuntimeError(f"could not embed {text}")

    monkeypatch.setattr(embedder.Embedder, "query", fail)
    answer = owner.call("recall", query="certbot")
    assert (answer["status"], answer["semantic"]) == ("FOUND", False)
    assert "words alone" in caplog.text
    assert "certbot" not in caplog.text


def test_a_model_that_is_nowhere_is_named_in_the_log(owner, tmp_path, settings, caplog):
    settings.EMBEDDING_MODEL = str(tmp_path / "absent")
    assert owner.call("recall", query="certbot")["semantic"] is False
    wait_until(lambda: "absent did not load (it is neither a folder" in caplog.text)


def test_recording_and_recall_work_while_redis_is_down(model, team, owner, found, settings):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        settings.REDIS_URL = f"redis://127.0.0.1:{silent.getsockname()[1]}"
        slug = owner.record("Rotate the TLS certificate", body="Run certbot renew before it expires.")
        assert found(owner, "certbot") == [slug]
        team.work()
        assert found(owner, PARAPHRASE) == [slug]
