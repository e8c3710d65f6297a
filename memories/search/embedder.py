"""The embedding model. It loads in the background, and until then search is on words alone."""

import hashlib
import json
import logging
import re
import threading
import time
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from django.conf import settings
from numpy.typing import NDArray

from memories.search.models import fingerprint

if TYPE_CHECKING:
    from fastembed import TextEmbedding

logger = logging.getLogger(__name__)

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_MODEL_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
# Long enough to load a model from disk, so that only a download leaves the first callers without it.
_WAIT_SECONDS = 8
RETRY_SECONDS = 15

Vectors = NDArray[np.float32]

# No question here has to do with any note. One model gives such texts a cosine of 0.05 and another 0.75,
# so each is measured.
_QUESTIONS = (
    "tests time out on the server",
    "undo my last commit",
    "button is hidden on small screens",
    "slow query on the orders table",
    "emails land in spam",
    "the worker's memory grows",
    "how do we store money amounts",
    "ImportError after upgrading",
)
_NOTES = (
    "In Docker, localhost is the container. Use the bridge address.",
    "Session cookies expire after ten minutes unless the token is refreshed.",
    "Timestamps are in UTC. Convert to local time only for display.",
    "User-facing strings live in locale files, one for each language.",
    "The parser rejects tabs, so indent configuration files with spaces.",
    "Feature flags default to off and are removed a month after launch.",
    "Uploaded images are resized to three widths and served from the CDN.",
    "Retry a failed payment webhook with exponential backoff.",
)


class Embedder:
    def __init__(self, name: str) -> None:
        self._model, identity = _open(name)
        self.key = fingerprint([identity])  # vectors are compared only under one key
        self.dimensions = len(self.query("probe"))
        questions = np.stack([self.query(question) for question in _QUESTIONS])
        self._unrelated = float((questions @ self.texts(_NOTES).T).mean())

    def closeness(self, cosine: float) -> float:
        """0 for unrelated texts and 1 for the same text, whatever the model."""
        return (cosine - self._unrelated) / (1 - self._unrelated) if cosine > self._unrelated else 0

    def query(self, text: str) -> Vectors:
        return _unit(np.stack(list(self._model.query_embed(text))))[0]  # type: ignore[no-any-return]

    def texts(self, texts: Sequence[str]) -> Vectors:
        # One at a time is as quick on one thread, and a quantised model's result depends on its batch.
        return _unit(np.stack(list(self._model.passage_embed(texts, batch_size=1))))


def _unit(vectors: Vectors) -> Vectors:
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)).astype(np.float32)  # type: ignore[no-any-return]


def _open(name: str) -> tuple["TextEmbedding", str]:
    """The model, and what identifies it. A folder's files can change under the same name."""
    from fastembed import TextEmbedding  # a second of start-up that most commands do not need
    from fastembed.common.model_description import ModelSource, PoolingType

    def known(model: str) -> bool:
        return any(
            model.lower() == listed["model"].lower() for listed in TextEmbedding.list_supported_models()
        )

    cache_dir = str(settings.MODEL_DIR)
    if known(name):
        return TextEmbedding(name, cache_dir, threads=1), name.lower()
    folder = Path(name).expanduser() if Path(name).expanduser().is_dir() else _download(name)
    file = _model_file([file for file in _MODEL_FILES if (folder / file).is_file()])
    with (folder / file).open("rb") as weights:
        identity = hashlib.file_digest(weights, "sha256").hexdigest()
    if not known(identity):
        pooling = folder / "1_Pooling" / "config.json"
        first_token = pooling.is_file() and json.loads(pooling.read_bytes()).get("pooling_mode_cls_token")
        TextEmbedding.add_custom_model(
            identity,
            PoolingType.CLS if first_token else PoolingType.MEAN,
            normalization=False,
            sources=ModelSource(hf=name),
            dim=0,  # only ever reported back
            model_file=file,
        )
    return TextEmbedding(identity, cache_dir, threads=1, specific_model_path=str(folder)), identity


def _download(name: str) -> Path:
    """Into a plain folder that appears only once it is whole, so that later starts need no network."""
    from filelock import FileLock
    from huggingface_hub import list_repo_files, snapshot_download
    from huggingface_hub.utils import disable_progress_bars  # type: ignore[attr-defined]

    if not _HUB_NAME.fullmatch(name):
        raise FileNotFoundError("it is neither a folder nor a name like publisher/model")
    folder: Path = settings.MODEL_DIR / name.replace("/", "--")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not folder.is_dir():
            disable_progress_bars()
            partial = Path(f"{folder}.partial")
            file = _model_file(list_repo_files(name))
            snapshot_download(name, local_dir=partial, allow_patterns=["*.json", f"{file}*"])
            partial.rename(folder)
    return folder


def _model_file(present: Sequence[str]) -> str:
    for file in _MODEL_FILES:
        if file in present:
            return file
    raise FileNotFoundError(f"it has none of {', '.join(_MODEL_FILES)}")


class _Loader:
    def __init__(self, name: str) -> None:
        self._name = name
        self._lock = threading.Lock()
        self._attempt: threading.Thread | None = None
        self._wait_until = time.monotonic() + _WAIT_SECONDS
        self._retry_at = 0.0
        self._failure: type[Exception] | None = None
        self._embedder: Embedder | None = None

    def get(self, wait: bool) -> Embedder | None:
        if self._embedder:
            return self._embedder
        with self._lock:
            if not self._attempt or (not self._attempt.is_alive() and time.monotonic() >= self._retry_at):
                self._attempt = threading.Thread(target=self._load, name="embedder", daemon=True)
                self._attempt.start()
        if wait:
            self._attempt.join(max(self._wait_until - time.monotonic(), 0))
        return self._embedder

    def _load(self) -> None:
        if self._embedder:
            return
        try:
            self._embedder = Embedder(self._name)
        except Exception as error:  # the hub, the disk and the runtime each have their own
            self._retry_at = time.monotonic() + RETRY_SECONDS
            if type(error) is not self._failure:  # once, not at every retry
                logger.warning("Recall is on words alone: the model %s did not load (%s).", self._name, error)
            self._failure = type(error)


_loader = cache(_Loader)


@cache
def has_runtime() -> bool:
    """It is left out on the platforms that it has no build for."""
    return find_spec("fastembed") is not None


def is_configured() -> bool:
    return settings.EMBEDDING_MODEL.lower() != "none" and has_runtime()


def embedder(*, wait: bool = True) -> Embedder | None:
    """None if there is no model, or it is still downloading, or it failed to load and will be tried again."""
    return _loader(settings.EMBEDDING_MODEL).get(wait) if is_configured() else None
