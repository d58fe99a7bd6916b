"""Builds the tantivy queries for what was typed: which pages match, and their BM25 scores."""

import re
from collections import Counter, defaultdict
from itertools import pairwise

from tantivy import Occur
from tantivy import Query as Q

from crawler_project.language import regional, words
from crawler_project.messages import Message, _
from crawler_project.search import analysis
from crawler_project.search.clauses import at_site, in_order, rarity, with_chinese, with_term
from crawler_project.search.query import Query
from crawler_project.search.regions import as_the_pages_say
from crawler_project.search.schema import FURNITURE, SCHEMA, Standing, all_of, any_of, phrase, term
from crawler_project.search.vocabulary import Vocabulary

MAX_REPAIRS = 5
COMMONPLACE, MANY_TITLES = 0.05, 20  # a share of all pages, and a number
SHORT = 3  # words; up to here, the pages that have them all come first
PAGE_FIELDS = {"title": 0.6, "headings": 0.1, "anchors": 0.3, FURNITURE: 0.05}  # the text has 1
SECTION_FIELDS = {"title": 0.3, "headings": 0.65}  # its title has the headings above it too
NEIGHBOURS, SLOP = 0.13, 6  # two words of the query stand near, and again if side by side
REMEMBERED, GAP = 5, 3  # with so many words, up to so many for each may have been left out
CAMEL_PART = 0.4  # "map" in HashMap
CHARACTER = 1.1  # one character of a Chinese word
FEEDBACK, FEEDBACK_WORDS = 0.6, 10  # words that the best answers share
AGAIN, AGAIN_CHINESE = 0.75, 0.5  # what a word counts in each field beyond its best one
REGIONAL = 0.7  # the other region's word for the same thing, beside the query's own
OWN_REGION = 0.3  # the query's own wording, where the pages have the other region's
SYMBOL, KEYWORD_PHRASE = 1.0, 1.0  # an operator or a flag; "with statement", side by side
BESIDE_CHINESE = 2.5  # a Chinese word scores as a word, as bigrams and as characters

# Pages seldom ask questions, so these would count as rare and telling.
_QUESTION = re.compile("为?[什甚]么|怎么样?|怎样|如何|为何|哪[里个些一]?|多少|请问")
_NAME = re.compile(rf"(?:[^\W{words.CJK}]|[-.:](?=\w))+")  # a word, with what is joined to it
_ARTICLES = ("the", "a", "an")
_ASKING = "how what why when where which who is are can do does should i my".split()


class Matcher:
    def __init__(self, pages: Vocabulary, query: Query) -> None:
        self._pages, self.query = pages, query
        self.notes: list[str] = []
        self.highlights: set[str] = set()  # stems, and folded CJK words
        self._words: list[Q] = []  # for each word of the query, the pages that have it
        self._clues: list[Q] = []  # any one of these makes a page a hit
        self._scores: defaultdict[tuple[str, str], float] = defaultdict(float)  # by field and term
        self._loose: defaultdict[tuple[str, tuple[str, ...]], float] = defaultdict(float)
        self._related: dict[tuple[str, tuple[str, ...]], float] = {}
        self._known: list[bool] = []
        self.stems: list[str] = []  # of its telling words, but for Chinese ones
        self._joined: dict[str, str] = {}  # a whole name without its hyphens, by each part
        self._length = self._repairs = 0
        self.has_symbols = False
        self.names: list[str] = []  # its Chinese runs as the pages word them, where that differs
        typed = [word.lower() for word in words.split(query.text)]
        self._is_a_question = len(typed) > SHORT and typed[0] in _ASKING
        self._loosen_phrases()
        query.plain = [_NAME.sub(self._with_its_joint, text) for text in query.plain]
        for text in query.phrases:
            self._add_text(text, repair=False)
        self._add_text(" ".join(query.plain), repair=True)
        for text in query.excluded:
            note = _(
                "Left out the pages with “{text}”. To keep its dash, put it in quotes.",
                text=text,
            )
            self.notes.append(note)

    @property
    def is_short(self) -> bool:
        return self._length <= SHORT and not self._is_a_question

    @property
    def known_share(self) -> float:
        """Of its words, which are few if the query is in another language than the pages."""
        return sum(self._known) / max(len(self._known), 1)

    @property
    def is_english(self) -> bool:
        return bool(self.stems) and not any(map(words.is_cjk, words.split(self.query.text)))

    def rarities(self) -> list[float]:
        return [rarity(self._pages, "body", (stem,)) for stem in self.stems]

    @property
    def is_commonplace(self) -> bool:
        """Its one word is on many pages, so a section of that name is nothing special."""
        is_one_word = len(words.split(self.query.text)) == len(self.stems) == 1
        in_titles = self._pages.count("title", self.stems[0]) if is_one_word else 0
        return in_titles > max(COMMONPLACE * self._pages.size, MANY_TITLES)

    def phrases(self) -> list[Q]:
        return list(map(in_order, self.query.phrases))

    def as_a_sentence(self) -> list[Q]:
        """All of its words: in order as they are pasted, and close as they are remembered."""
        stems = analysis.sequence_of(self.query.text)
        telling = [stem for stem in stems if stem not in words.STOP_WORDS]
        if not self.is_english or len(telling) < REMEMBERED:
            return [phrase(stems)]
        return [phrase(stems), Q.phrase_query(SCHEMA, "body", list(telling), GAP * len(telling))]

    def allowed(self) -> Q:
        """The pages that its phrases, exclusions and sites let through."""
        query, required = self.query, self.phrases()
        if query.sites:
            required.append(any_of(map(at_site, query.sites)))
        # A word in the menu of every page must not rule them all out.
        barred = [in_order(text, ("body",)) for text in query.excluded]
        barred += map(at_site, query.excluded_sites)
        if not query.sites and not query.excluded_sites:
            barred.append(term("standing", int(Standing.FIRST_ON_HOST)))
        return Q.boolean_query(
            [(Occur.Must, all_of(required)), *((Occur.MustNot, q) for q in barred)]
        )

    def matching(self) -> Q:
        needs_clue = self.query.plain and not self.query.phrases
        return all_of([self.allowed(), any_of(self._clues)]) if needs_clue else self.allowed()

    def all_words(self) -> Q:
        return all_of(self._words)

    def scoring(self, fields: dict[str, float], own: Vocabulary, everywhere: Vocabulary) -> Q:
        """BM25 in one index, with each term as rare as it is in all of them together."""
        weights = self._loose.copy()
        if fields is PAGE_FIELDS:
            weights.update(self._related)
        for (field, text), weight in self._scores.items():
            for name, share in (fields | {field: 1.0}).items():
                weights[name, (text,)] += weight * share
        queries = defaultdict[tuple[str, ...], list[Q]](list)
        for (field, texts), weight in weights.items():
            if own.size != everywhere.size:
                weight *= rarity(everywhere, field, texts) / rarity(own, field, texts)
            if field == "body" and texts[1:]:
                near = Q.phrase_query(SCHEMA, field, list(texts), SLOP)
                queries[texts].append(Q.boost_query(any_of([phrase(list(texts)), near]), weight))
            else:
                queries[texts].append(Q.boost_query(term(field, texts[0]), weight))
        return any_of(
            Q.disjunction_max_query(same, AGAIN if texts[0].isascii() else AGAIN_CHINESE)
            for texts, same in queries.items()
        )

    def learn_from(self, answers: list[str]) -> None:
        """A page is more likely on the subject if it has the words that the best answers share."""
        shares, holders = Counter[str](), Counter[str]()
        for answer in answers:
            stems = analysis.sequence_of(answer)
            counts = Counter(
                s for s in stems if s.isascii() and s.isalpha() and s not in words.STOP_WORDS
            )
            holders.update(counts.keys())
            for stem, count in counts.items():
                shares[stem] += 1000 * count // (len(stems) + 20)
        shared = [(stem, share) for stem, share in shares.most_common(100) if holders[stem] > 1]
        worth = {
            stem: share * rarity(self._pages, "body", (stem,)) for stem, share in shared if share
        }
        best = sorted(worth, key=worth.__getitem__, reverse=True)[:FEEDBACK_WORDS]
        self._related = {
            ("body", (stem,)): FEEDBACK * worth[stem] / worth[best[0]] for stem in best
        }

    def _loosen_phrases(self) -> None:
        for text in list(self.query.phrases):
            if not self._pages.matches(in_order(text)):
                self.query.phrases.remove(text)
                self.query.plain.append(text)
                self.notes.append(
                    _("No page has the phrase “{text}”, so its words were searched.", text=text)
                )

    def _with_its_joint(self, typed: re.Match[str]) -> str:
        name = self._pages.with_its_joint(typed[0].lower())
        if name:
            self.notes.append(_correction(typed[0], name))
        return name or typed[0]

    def _add_text(self, text: str, *, repair: bool) -> None:
        found = words.split(text)
        keywords = self._add_keywords(found)
        stops = words.STOP_WORDS - keywords
        telling = [word for word in found if words.fold(word) not in stops]
        self._add_symbols(text, len(telling))
        self._add_hyphenated(text)
        wanted = telling if telling or self.has_symbols else found
        folded = list(dict.fromkeys(map(words.fold, wanted)))
        runs = list(filter(words.is_cjk, folded))
        for run in _without_question_words(runs):
            self._add_run(run)
        for word in folded:
            if word not in runs:
                self._add_word(word, BESIDE_CHINESE if runs else 1.0, repair=repair)
        self._add_compounds(text)
        self._add_neighbours(found)

    def _add_keywords(self, found: list[str]) -> set[str]:
        """A stop word is a name in "with statement" and in "what is a for loop"."""
        folded, keywords = list(map(words.fold, found)), set()
        for place, (word, following) in enumerate(pairwise(folded)):
            opens = place == 0 and len(folded) <= SHORT and word not in _ASKING
            is_named = opens or (place > 0 and folded[place - 1] in _ARTICLES)
            is_a_stop_word = word in words.STOP_WORDS and word not in _ARTICLES
            if is_named and is_a_stop_word and self._pages.matches(in_order(f"{word} {following}")):
                keywords.add(word)
                if not words.is_cjk(following):
                    self._loose["body", (word, words.stem(following))] += KEYWORD_PHRASE
        return keywords

    def _add_symbols(self, text: str, word_count: int) -> None:
        for symbol in dict.fromkeys(analysis.SYMBOL.findall(text)):
            if len(symbol) == 1 and word_count > 1:  # it is punctuation in "salt & pepper"
                continue
            spelt = analysis.symbol_term(symbol)
            stands_alone = symbol in text.split() or symbol[-1].isalnum()
            if stands_alone and self._pages.has(spelt):
                self._words.append(with_term(spelt))
                self._clues.append(with_term(spelt))
                self._scores["extras", spelt] += SYMBOL
                self.highlights.add(spelt)
                self.has_symbols = True

    def _add_hyphenated(self, text: str) -> None:
        for name in analysis.HYPHENATED.findall(text):
            joined = analysis.without_hyphens(name)
            if self._pages.has(joined):
                self._joined |= dict.fromkeys(name.lower().split("-"), joined)
                self._scores["body", joined] += 1
                self._loose["extras", (joined,)] += CAMEL_PART
                self.highlights.add(joined)

    def _add_compounds(self, text: str) -> None:
        for name in analysis.COMPOUND.findall(text):
            for pair in filter(self._pages.has, analysis.joined_pairs(name)):
                self._words.append(with_term(pair))
                self._scores["extras", pair] += 1
                self._length -= 1  # its parts are one word

    def _add_neighbours(self, found: list[str]) -> None:
        stems = [words.stem(word) for word in found if not words.is_cjk(word)]
        for neighbours in pairwise(stems[:30]):
            if words.STOP_WORDS.isdisjoint(neighbours):
                self._loose["body", neighbours] += NEIGHBOURS

    def _add_word(self, word: str, weight: float, *, repair: bool) -> None:
        stems = {words.stem(word)}
        whole = {self._joined[word]} if word in self._joined else set()
        is_known = any(map(self._pages.has, stems | whole))
        if repair and not is_known and self._repairs < MAX_REPAIRS:
            stems = set(map(words.stem, self._repaired(word))) or stems
        self._add_wanted(
            any_of(map(with_term, stems | whole)), any(map(self._pages.has, stems | whole))
        )
        self.stems += sorted(stems - {*self.stems})
        self._clues.append(self._words[-1])
        self.highlights |= stems
        for stem in stems:
            self._scores["body", stem] += weight / len(stems) ** 0.5
            self._loose["extras", (stem,)] += CAMEL_PART

    def _add_wanted(self, pages: Q, is_known: bool) -> None:
        self._words.append(pages)
        self._known.append(is_known)
        self._length += 1

    def _repaired(self, word: str) -> list[str]:
        self._repairs += 1
        if tried := self._pages.completions(word):
            note = _(
                'Nothing matches "{word}". Showing words that start with it: {tried}.',
                word=word,
                tried=", ".join(tried),
            )
        elif tried := self._pages.corrections(word):
            note = _correction(word, tried[0])
        else:
            note = _('Nothing matches "{word}".', word=word)
        self.notes.append(note)
        return tried

    def _add_run(self, run: str) -> None:
        parts = regional.segment(run)
        telling = [part for part in parts if part not in words.CHINESE_STOP_WORDS] or parts
        usual = as_the_pages_say(run, self._pages)
        if usual:
            self.names.append(usual)
        if usual and len(parts) > 1:  # the other forms of a single word are scored with it
            self._score_run(usual, 1 - OWN_REGION)
            self._score_run(run, OWN_REGION)
        else:
            self._score_run(run, 1)
        clues = self._clues_in(run, parts, telling)
        for part in telling:
            self._add_chinese_word(part)
        self.highlights.update(clues)
        self._clues += map(with_term, clues)

    def _score_run(self, run: str, weight: float) -> None:
        parts = regional.segment(run)
        telling = [part for part in parts if part not in words.CHINESE_STOP_WORDS] or parts
        for pair in words.bigrams(run):
            self._scores["extras", pair] += weight
            self._scores["extras", analysis.STRADDLING + pair] += weight
        for character in set("".join(telling)):
            self._scores["body", character] += weight * (CHARACTER if len(run) > 1 else 1.0)
        for word in telling:
            if len(word) > 1:
                self._scores["extras", word] += weight

    def _clues_in(self, run: str, parts: list[str], telling: list[str]) -> list[str]:
        pairs = filter(self._pages.has, analysis.pairs_of(run, parts))
        clues = [pair for pair in pairs if not pair.startswith(analysis.STRADDLING)]
        # A lone character in a sentence makes a page a hit only if it is a rare one.
        lone, rare = [part for part in telling if len(part) == 1], self._pages.size / 50
        return clues + [c for c in lone if not clues or self._pages.count("body", c) < rare]

    def _add_chinese_word(self, word: str) -> None:
        """The other region's words for it count too, where some page has them."""
        candidates = sorted(regional.other_words(word))
        others = [other for other in candidates if self._pages.matches(with_chinese(other))]
        forms = any_of(map(with_chinese, [word, *others]))
        self._add_wanted(forms, bool(others) or self._pages.has(word))
        if len(word) > 1:
            self._clues.append(forms)
        for other in others:
            self._score_run(other, REGIONAL)
        self.highlights.update([word, *others])


def _correction(word: str, tried: str) -> Message:
    return _('Nothing matches "{word}". Showing results for {tried}.', word=word, tried=tried)


def _without_question_words(runs: list[str]) -> list[str]:
    return [part for run in runs for part in _QUESTION.split(run) if part] or runs
