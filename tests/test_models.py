import json

import pytest
from huggingface_hub import hf_hub_download

from factcrew.inference import Embedder, Entailment, Reranker
from support import EXAMPLE, ROOT, process

REFERENCE = json.loads((ROOT / "tests" / "reference_scores.json").read_text(encoding="utf-8"))
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"


@pytest.mark.parametrize("row", REFERENCE, ids=lambda row: row["pair"][1])
def test_graphs_give_the_scores_of_transformers(row):
    entailment = Entailment("MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli").infer(*row["pair"])
    assert list(entailment) == pytest.approx(row["entailment"], abs=1e-3)
    assert Reranker(RERANKER).relevance(*row["pair"]) == pytest.approx(row["relevance"], abs=1e-3)
    vector = Embedder("sentence-transformers/all-MiniLM-L6-v2").vector(row["pair"][0])
    assert vector[:4].tolist() == pytest.approx(row["embedding"], abs=1e-4)


@pytest.fixture(scope="session")
def downloaded():
    return {
        name: hf_hub_download(RERANKER, name)
        for name in ("config.json", "tokenizer.json", "model.safetensors")
    }


def test_a_model_is_read_from_a_folder(downloaded, tmp_path, monkeypatch):
    folder = tmp_path / "mine"
    folder.mkdir()
    for name, path in downloaded.items():
        (folder / name).symlink_to(path)
    monkeypatch.setenv("FACTCREW_MODELS_DIR", str(tmp_path / "converted"))
    score = Reranker(str(folder)).relevance(*REFERENCE[0]["pair"])
    assert score == pytest.approx(REFERENCE[0]["relevance"], abs=1e-3)


def test_a_model_that_cannot_be_downloaded_says_how_to_supply_it(monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("FACTCREW_ENTAILMENT_MODEL", "example/absent")
    result = process("factcrew", "check", EXAMPLE / "draft.md", "-s", EXAMPLE / "sources")
    assert (result.status, result.out) == (2, "")
    assert "cannot download the model example/absent" in result.err
    assert "set FACTCREW_ENTAILMENT_MODEL to a folder" in result.err
    assert "Traceback" not in result.err


def test_a_model_of_the_wrong_kind_is_refused(command, monkeypatch):
    monkeypatch.setenv("FACTCREW_ENTAILMENT_MODEL", RERANKER)
    result = command("check", EXAMPLE / "draft.md", "-s", EXAMPLE / "sources")
    assert result.status == 2
    assert "not an entailment model" in result.err
