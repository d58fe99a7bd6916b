"""Search with real models."""

import pytest
from huggingface_hub import hf_hub_download

from crawler_project import settings
from crawler_project.embeddings.encoder import load_encoder
from crawler_project.search import vectors
from crawler_project.search.engine import Engine
from tests.support.product import run

TEXTS = {
    "cars": "Automobiles need their engine oil changed every year.",
    "cooking": "Simmer the onions in butter until they are golden.",
    "space": "The rocket carried a satellite into orbit.",
}


def embedded(out, encoder, progress=None):
    engine = Engine(out)
    engine.encoder = encoder
    engine.embed(progress)
    return engine


@pytest.fixture
def out(site, crawl):
    site.add_page("/", *(f"/{name}" for name in TEXTS))
    for name, text in TEXTS.items():
        site.add_page(f"/{name}", title="Note", text=text)
    return crawl(site).out


@pytest.mark.parametrize(
    ("model", "query"), [("embeddings", "vehicle maintenance"), ("multilingual", "汽車怎麼保養？")]
)
def test_a_page_with_none_of_the_words_is_found(out, model, query):
    engine = embedded(out, load_encoder(model, vars(settings)))
    first = engine.search(query).hits[0]
    assert first.url.endswith("/cars") and first.score < 1
    assert not engine.search(query, meaning=False).hits
    assert not any(hit.url == first.url for hit in engine.search(f"{query} -oil").hits)


def test_only_what_is_missing_is_embedded(out, site, crawl, monkeypatch):
    encoder, counts = load_encoder("embeddings", vars(settings)), []
    monkeypatch.setattr(vectors, "BATCH", 1)

    def progress(doing, items, count, unit):
        counts.extend([count] * (doing == "Embedding"))
        for done, item in enumerate(items):
            if counts == [4] and done == 3:
                raise KeyboardInterrupt
            yield item

    with pytest.raises(KeyboardInterrupt):
        embedded(out, encoder, progress)
    engine = embedded(out, encoder, progress)
    site.add_page("/space", title="Note", text="Sailing boats tack against the wind.")
    crawl(site, refresh=True)
    engine.refresh()
    engine.embed(progress)
    assert engine.search("yacht").hits[0].url.endswith("/space")
    for file in (out / "index" / "vectors").iterdir():
        shorter = file.read_bytes()[:-9]
        file.unlink()  # the first engine may have it mapped to memory
        file.write_bytes(shorter)
    embedded(out, encoder, progress)
    assert counts == [4, 1, 1, 4]


def test_with_no_network_it_says_what_to_download(out, tmp_path):
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    said = run("search", out, "a", "--model", "multilingual", status=1, env=offline)
    assert "model.safetensors" in said and "-s MULTILINGUAL_MODEL=FOLDER" in said


def test_a_folder_that_is_missing_is_not_looked_for_online(out, tmp_path):
    flags = "--model", "embeddings", "-s", f"EMBEDDINGS_MODEL={tmp_path / 'none'}"
    assert "there is no such folder" in run("search", out, "a", *flags, status=1)


def test_no_library_keeps_or_queues_telemetry(out, tmp_path):
    load_encoder("embeddings", vars(settings))  # which downloads the model
    vocabulary = hf_hub_download(settings.EMBEDDINGS_MODEL, "tokenizer.json", local_files_only=True)
    model = vocabulary.removesuffix("tokenizer.json")
    (home := tmp_path / "home").mkdir()
    words = "search", out, "vehicle", "--model", "embeddings", "-s", f"EMBEDDINGS_MODEL={model}"
    assert "/cars" in run(*words, env={"HOME": str(home), "ORT_DISABLE_TELEMETRY": ""})
    assert not [path for path in home.rglob("*") if "microsoft" in str(path).lower()]


def test_words_answer_until_the_whole_of_each_section_is_embedded(site, crawl):
    filler = "The committee approved the minutes of the last meeting, and went home. " * 15
    site.add_page("/", text=filler + f"{TEXTS['space']} " * 9)
    engine = Engine(crawl(site).out)
    engine.encoder = load_encoder("embeddings", vars(settings))
    assert "only the words" in engine.search("committee").notes[0]
    engine.embed()
    assert len(engine.search("spacecraft launch").hits) == 1
    assert not engine.search("sourdough").hits
