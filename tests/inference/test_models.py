import json
import os
from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download
from onnx import TensorProto, helper

from factcrew.inference import Embedder, Entailment, Reranker
from factcrew.inference.pins import EMBEDDING_MODEL, PINS
from servers.site import SiteServer
from support import EXAMPLE, ROOT, process, verdicts

REFERENCE = json.loads((ROOT / "tests" / "reference_scores.json").read_text(encoding="utf-8"))
STAFF = "The firm has 41 staff. Its office is in Leeds."
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"


BASE = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
READY = "Xenova/all-MiniLM-L6-v2"


@pytest.fixture(scope="session")
def downloaded(models):
    """Session fixtures run before a test's way out of the machine is closed."""
    Entailment(BASE).load()
    Embedder(READY).load()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FACTCREW_MODEL_BITS", "32")
        Reranker(RERANKER).load()
        Embedder(EMBEDDING_MODEL).load()
    return {
        name: hf_hub_download(RERANKER, name)
        for name in ("config.json", "tokenizer.json", "model.safetensors")
    }


@pytest.mark.parametrize("row", REFERENCE, ids=lambda row: row["pair"][1])
@pytest.mark.parametrize(("bits", "error"), [("32", 1e-3), ("", 0.2)])
def test_graphs_give_the_scores_of_transformers(downloaded, monkeypatch, row, bits, error):
    assert list(Entailment(BASE).infer(*row["pair"])) == pytest.approx(row["entailment"], abs=1e-3)
    monkeypatch.setenv("FACTCREW_MODEL_BITS", bits)
    assert Reranker(RERANKER).relevance(*row["pair"]) == pytest.approx(row["relevance"], abs=error)
    vector = Embedder(EMBEDDING_MODEL).vector(row["pair"][0])
    assert vector[:4].tolist() == pytest.approx(row["embedding"], abs=error / 10)


def test_a_model_is_read_from_a_folder(downloaded, tmp_path, monkeypatch):
    folder = tmp_path / "mine"
    folder.mkdir()
    for name, path in downloaded.items():
        (folder / name).symlink_to(path)
    monkeypatch.setenv("FACTCREW_MODELS_DIR", str(tmp_path / "converted"))
    monkeypatch.setenv("FACTCREW_MODEL_BITS", "32")
    score = Reranker(str(folder)).relevance(*REFERENCE[0]["pair"])
    assert score == pytest.approx(REFERENCE[0]["relevance"], abs=1e-3)


def test_a_ready_onnx_file_is_run_as_it_is(downloaded):
    file = hf_hub_download(READY, "onnx/model.onnx", local_files_only=True)
    for name in (READY, file):
        assert Embedder(name).vector(REFERENCE[0]["pair"][0])[:4].tolist() == pytest.approx(
            REFERENCE[0]["embedding"], abs=1e-4
        )


def test_an_entailment_model_in_onnx_judges_by_its_own_labels(downloaded, check, write, monkeypatch):
    """This one has two labels, in an order of its own, and finds everything entailed."""
    given = helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, None])
    logits = helper.make_tensor_value_info("logits", TensorProto.FLOAT, [1, 2])
    node = helper.make_node(
        "Constant", [], ["logits"], value=helper.make_tensor("", TensorProto.FLOAT, [1, 2], [0, 3])
    )
    graph = helper.make_graph([node], "agreeable", [given], [logits])
    write(
        "mine/judge.onnx",
        helper.make_model(
            graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9
        ).SerializeToString(),
    )
    write("mine/tokenizer.json", Path(downloaded["tokenizer.json"]).read_bytes())
    write("mine/config.json", json.dumps({"id2label": {"0": "not_entailment", "1": "entailment"}}))
    monkeypatch.setenv("FACTCREW_ENTAILMENT_MODEL", "mine/judge.onnx")
    document = check("The firm is based in York.\n\nThe firm has 914 staff.", STAFF)
    assert verdicts(document) == ["supported", "contradicted"]  # Code still holds it to the figures.


def test_the_model_that_an_older_copy_of_the_yaml_names_still_judges(downloaded, check):
    draft = "The firm has 914 staff, and it is based in Leeds.\n\nThe firm owns 12 lorries."
    events = []
    document = check(draft, STAFF, config_dir=ROOT / "tests/config_version_1", on_event=events.append)
    assert any("judges by its own labels" in event.message for event in events)
    assert "Leeds" in document.findings[1].evidence[0].quote
    assert verdicts(document) == ["contradicted", "supported", "unverifiable"]
    assert document.findings[0].suggested_text == "The firm has 41 staff"


def test_a_download_asks_for_the_pinned_revision(serve, tmp_path):
    hub = serve(SiteServer())
    settings = {
        "HF_ENDPOINT": hub.url,
        "HF_HUB_CACHE": tmp_path / "hub",
        "FACTCREW_MODELS_DIR": tmp_path / "own",
    }
    os.environ.update({name: str(value) for name, value in settings.items()}, HF_HUB_OFFLINE="0")
    assert process("factcrew", "extract", EXAMPLE / "draft.md").status == 2
    asked = {path.rpartition("/")[0] for path in hub.paths if "/resolve/" in path}
    assert asked == {f"/{EMBEDDING_MODEL}/resolve/{PINS[EMBEDDING_MODEL].revision}"}


@pytest.mark.slow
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
