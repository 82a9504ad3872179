import os
import socket
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download

from shopclerk.rag.checkpoints import load_sentencepiece, load_tokenizer_json
from shopclerk.rag.embedding import MULTILINGUAL

FIRST_USE = """
import pathlib, sys
from shopclerk.rag.embedding import Embedders
Embedders.local(pathlib.Path(sys.argv[1])).english.embed(["hello"])
"""


def test_sentencepiece_ids_agree_with_the_full_tokenizer():
    def load(loader, name):
        return loader(Path(hf_hub_download(MULTILINGUAL.repository, name)), 128)

    small = load(load_sentencepiece, MULTILINGUAL.tokenizer_file)
    full = load(load_tokenizer_json, "tokenizer.json")
    policies = (files("shopclerk") / "data" / "policies").iterdir()
    texts = [line for file in policies for line in file.read_text("utf-8").splitlines()]
    texts += ["Größe ändern?", "Où est l'envoi n° 12 ?", "ｏｒｄｅｒ 📦 𓀀", "long " * 300]
    assert [small(text) for text in texts] == [full(text) for text in texts]


def test_vector_does_not_depend_on_its_batch(embedders):
    texts = ["A much longer sentence about the return of a parcel. " * 3, "Hello", ""]
    for model in (embedders.multilingual, embedders.english):
        together = model.embed(texts)
        alone = np.concatenate([model.embed([text]) for text in texts])
        assert np.allclose(np.linalg.norm(together, axis=1), 1, atol=1e-5)
        assert (together * alone).sum(axis=1).min() > 0.99


def test_failed_download_says_what_to_do_and_leaves_no_model(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        environment = os.environ | {
            "HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}",
            "HF_HUB_CACHE": str(tmp_path / "hub"),
        }
        command = [sys.executable, "-c", FIRST_USE, tmp_path]
        result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert "Unavailable: Could not download" in result.stderr
    assert "HF_ENDPOINT" in result.stderr
    assert not any(path.is_dir() for path in (tmp_path / "models").iterdir())
