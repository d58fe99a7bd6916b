from crawler_project.language import regional, words


def test_both_chinese_scripts_fold_to_the_same_word():
    assert words.fold("數據庫") == words.fold("数据库")


def test_a_region_has_its_own_word():
    assert words.fold("軟體") in regional.other_words(words.fold("软件"))
