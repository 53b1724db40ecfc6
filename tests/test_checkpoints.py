"""Checkpoints are whole and are used as they were trained, on the device that is asked for."""

import errno
import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import planted
import pytest
import torch
import transformers
from huggingface_hub import errors
from safetensors.torch import load_file, save_file

from framestudy import InputError, load_model, make_model, save_model
from framestudy.encoders import frozen, hardware
from framestudy.encoders.checkpoints import locate
from framestudy.encoders.frozen import Frozen
from framestudy.encoders.styles import locate_encoder
from framestudy.fingerprint import code_checksum

ROWS = planted.corpus(6)


@pytest.fixture
def folder(tiny, tmp_path):
    return Path(shutil.copytree(tiny, tmp_path / "checkpoint"))


def fit(folder, name="hybrid", **settings):
    return make_model(name, checkpoint=str(folder), **settings).fit(ROWS.text, "own " + ROWS.frame)


def without_tokenizer(folder):
    (folder / "tokenizer.json").unlink()


def with_empty_vocabulary(folder):
    for path in folder.glob("token*"):
        path.unlink()
    (folder / "vocab.txt").write_text("[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\n")


def without_a_layer(folder):
    weights = load_file(folder / "model.safetensors")
    save_file({k: w.clone() for k, w in weights.items() if "layer.1." not in k}, folder / "new")
    (folder / "new").replace(folder / "model.safetensors")


def without_a_shard(folder):
    transformers.AutoModel.from_pretrained(folder).save_pretrained(
        folder / "s", max_shard_size="40KB"
    )
    (folder / "model.safetensors").unlink()
    shutil.copytree(folder / "s", folder, dirs_exist_ok=True)
    locate(str(folder))
    next(folder.glob("model-00002-*")).unlink()


def only_a_pointer(folder):
    (folder / "model.safetensors").unlink()
    (folder / "pytorch_model.bin").write_text("version https://git-lfs.github.com/spec/v1")


def cut_short(folder):
    (folder / "model.safetensors").write_bytes((folder / "model.safetensors").read_bytes()[:9000])


@pytest.mark.parametrize("name", ["hybrid", "bert"])
@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (without_tokenizer, "lacks the tokenizer's files"),
        (with_empty_vocabulary, "knows no word"),
        (without_a_layer, "lacks 16 weights"),
        (without_a_shard, "lacks model-00002"),
        (cut_short, "damaged or cut short"),
        (only_a_pointer, "damaged or cut short"),
    ],
)
def test_a_damaged_checkpoint_is_refused(damage, message, name, folder):
    damage(folder)
    with pytest.raises(InputError, match=message):
        fit(folder, name)


def describe(folder, pooling, *more, prompt="", **reading):
    steps = [
        {"type": f"sentence_transformers.models.{s}", "path": f"1_{s}"}
        for s in ("Transformer", "Pooling", *more)
    ]
    (folder / "1_Pooling").mkdir(exist_ok=True)
    files = {
        "modules.json": steps,
        "1_Pooling/config.json": pooling,
        "sentence_bert_config.json": reading,
        "config_sentence_transformers.json": {"prompts": {"p": prompt}, "default_prompt_name": "p"},
    }
    for name, contents in files.items():
        (folder / name).write_text(json.dumps(contents))


@pytest.mark.parametrize("backend", ["auto", "torch"])
@pytest.mark.parametrize(
    ("pooling", "pool"),
    [
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda s: s[0]),
        ({"pooling_mode_mean_tokens": True}, lambda s: s.mean(0)),
        ({"pooling_mode_lasttoken": True}, lambda s: s[-1]),
        ({"pooling_mode": "max"}, lambda s: s.amax(0)),
    ],
    ids=["first", "mean", "last", "max"],
)
def test_an_encoders_own_pooling_prompt_and_length_are_used(pooling, pool, backend, folder):
    describe(
        folder, pooling, "Normalize", prompt="cost bana ", max_seq_length=8, do_lower_case=True
    )
    frozen = Frozen(locate_encoder(str(folder)), 256, backend)
    vectors = frozen.embed(["POLICE bepo theft diru nurse"]).vectors[:, 0]
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    body = transformers.AutoModel.from_pretrained(folder)
    for vector, window in zip(vectors, ["police bepo theft diru", "nurse"], strict=True):
        states = body(torch.tensor([tokenizer.encode(f"cost bana {window}")])).last_hidden_state
        assert np.allclose(vector, pool(states[0]).detach(), atol=0.02)


def test_a_length_that_only_the_tokenizer_gives(folder):
    assert locate_encoder(str(folder)).style.longest == 0
    transformers.AutoTokenizer.from_pretrained(folder, model_max_length=12).save_pretrained(folder)
    assert locate_encoder(str(folder)).style.longest == 12


@pytest.mark.parametrize(
    ("pooling", "more", "message"),
    [
        ({"pooling_mode": "mean"}, ["Dense"], "a Dense step"),
        ({"pooling_mode": ["cls", "mean"]}, [], "cls and mean"),
        ({"pooling_mode": "mean", "include_prompt": False}, [], "leaves its prompt out"),
    ],
)
def test_a_style_that_cannot_be_honoured_is_refused(pooling, more, message, folder):
    describe(folder, pooling, *more, prompt="cost ")
    with pytest.raises(InputError, match=message):
        fit(folder)


@pytest.mark.parametrize("name", ["hybrid", "tuned"])
def test_a_saved_model_keeps_the_style_that_it_was_fitted_with(name, folder, tmp_path):
    model = fit(folder, name)
    before = model.predict_proba(ROWS.text)
    save_model(model, tmp_path / "m")
    record = json.loads((tmp_path / "m/model.json").read_text())
    learned = {key: value for key, value in record["learned"].items() if "style" not in key}
    (tmp_path / "m/model.json").write_text(json.dumps(record | {"format": 1, "learned": learned}))
    describe(folder, {"pooling_mode": "max"}, prompt="cost ")
    assert np.array_equal(load_model(tmp_path / "m").predict_proba(ROWS.text), before)
    styled = fit(folder, name)
    save_model(styled, tmp_path / "m")
    after = load_model(tmp_path / "m").predict_proba(ROWS.text)
    assert np.array_equal(after, styled.predict_proba(ROWS.text)) and not np.allclose(after, before)


def test_a_failed_int8_export_is_recorded_and_tried_again(folder, empty_cache, monkeypatch):
    model = make_model("hybrid", checkpoint=str(folder))
    with monkeypatch.context() as patch:
        patch.setattr(torch.onnx, "export", lambda *_, **__: 1 / 0)
        assert model.provenance()["precision"] == "float32"
        assert len(fit(folder).predict(["cost"])) == 1
    frozen._int8.cache_clear()  # as in the next process
    assert model.provenance()["precision"] == "int8"


def test_a_gpu_is_looked_for_each_time_and_can_be_chosen(empty_cache, monkeypatch):
    monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: True)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    monkeypatch.setattr(torch.cuda, "device", lambda _: torch.no_grad())
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: True)

    def device(gpus, wanted=""):
        monkeypatch.setattr(torch.cuda, "is_available", lambda: gpus > 0)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
        monkeypatch.setenv("FRAMESTUDY_DEVICE", wanted)
        return hardware.hardware().device

    assert [device(0), device(1), device(0)] == ["cpu", "cuda", "cpu"]
    assert [device(1, "CPU"), device(2, "cuda:1")] == ["cpu", "cuda:1"]
    for wanted, message in {"cuda:1": "no such device", "gpu": "Choose from"}.items():
        with pytest.raises(InputError, match=message):
            device(1, wanted)


def http(kind, status):
    response = SimpleNamespace(status_code=status, headers={}, request=None)
    return kind("no", response=response)


@pytest.mark.parametrize(
    ("cause", "message"),
    [
        (http(errors.GatedRepoError, 401), "gated"),
        (http(errors.RepositoryNotFoundError, 404), "no public model"),
        (http(errors.HfHubHTTPError, 403), "refused"),
        (http(errors.HfHubHTTPError, 503), "busy or down"),
        (errors.OfflineModeIsEnabled(), "HF_HUB_OFFLINE"),
        (ConnectionError(), "could not be reached"),
        (OSError(errno.ENOSPC, "No space left"), "No space left"),
    ],
)
def test_a_failed_download_names_its_cause(cause, message, monkeypatch):
    def download(*_, **__):
        raise errors.LocalEntryNotFoundError("not cached") from cause

    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    with pytest.raises(InputError, match=message):
        locate("no/such")


def test_code_that_has_moved_is_not_passed_over():
    with pytest.raises(FileNotFoundError, match="gone.py"):
        code_checksum("framestudy.encoders.frozen", "framestudy.encoders.gone")


def test_an_encoder_whose_style_cannot_be_learned_offline_is_refused(folder, tmp_path, monkeypatch):
    repository = tmp_path / "hub/models--some--encoder"
    shutil.copytree(folder, repository / "snapshots" / ("a" * 40))
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text("a" * 40)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match="HF_HUB_OFFLINE"):
        locate_encoder("some/encoder")
    describe(repository / "snapshots" / ("a" * 40), {"pooling_mode": "cls"})
    assert locate_encoder("some/encoder").style.pooling == "first"
