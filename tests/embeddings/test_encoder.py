def test_embeddings_warn_of_other_languages_and_name_a_missing_model(site, crawl, tmp_path):
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path)}
    crawl(site, "focused", topic="火山", model="embeddings", status=1, env=offline)
    assert "English only" in crawl.output
    assert "EMBEDDINGS_MODEL" in crawl.output
