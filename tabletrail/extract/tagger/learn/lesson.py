"""From example pages to a tagger, and an account of what could not be used."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from tabletrail.errors import UsageError
from tabletrail.extract.html.document import Document
from tabletrail.extract.tagger.features import Features, plain
from tabletrail.extract.tagger.learn.alignment import Alignment, Sample, alignments
from tabletrail.extract.tagger.learn.classifier import train
from tabletrail.extract.tagger.learn.matching import ExampleFinder
from tabletrail.extract.tagger.model import Tagger, TaggerField
from tabletrail.extract.tagger.nodes import VALUE_ATTRIBUTES, Nodes
from tabletrail.extract.tagger.report import Example, FieldReport, Learnt, Missing

_LONGEST_LABEL = 40


@dataclass
class ExamplePage:
    source: str
    document: Document
    fields: dict[str, list[Example]]
    """A field with no examples is one that the page lacks. Of a field that is left out, nothing is known."""


def learn_from(pages: Sequence[ExamplePage]) -> Learnt:
    nodes = [Nodes(page.document, VALUE_ATTRIBUTES) for page in pages]
    template = _template(pages, nodes)
    samples: dict[str, list[Sample]] = {name: [] for page in pages for name in page.fields}
    missing = []
    for page, page_nodes in zip(pages, nodes, strict=True):
        features = Features(page_nodes, template)
        longest = max((len(example.text) for each in page.fields.values() for example in each), default=0)
        finder = ExampleFinder(page_nodes, longest, page.document.language)
        for name, examples in page.fields.items():
            found = {example: finder.find(example) for example in examples}
            missing += [Missing(page.source, name, example.text) for example in examples if not found[example]]
            if any(found.values()) or not examples:
                samples[name].append(Sample(features, [each for some in found.values() for each in some]))
    counts = {name: sum(bool(sample.occurrences) for sample in each) for name, each in samples.items()}
    if not any(counts.values()):
        raise UsageError(_nothing_found(missing))
    fields = {name: _field(name, each) for name, each in samples.items() if counts[name]}
    reports = [
        FieldReport(name, count, f.confidence, f.repeated or f.cut.divides, f.optional)
        if (f := fields.get(name))
        else FieldReport(name, 0)
        for name, count in counts.items()
    ]
    return Learnt(Tagger(template=template, fields=list(fields.values())), reports, missing)


def _field(name: str, samples: list[Sample]) -> TaggerField:
    tried: list[Alignment] = []
    fields = []
    for alignment in alignments(name, samples):
        if alignment not in tried:
            tried.append(alignment)
            fields.append(train(name, alignment))
            if fields[-1].confidence in (None, 1):
                break
    return max(fields, key=lambda field: field.confidence or 0)


def _template(pages: Sequence[ExamplePage], nodes: list[Nodes]) -> frozenset[str]:
    """The short texts that most pages have, other than the examples."""
    short = ({text.text for text in each.texts if len(text.text) <= _LONGEST_LABEL} for each in nodes)
    counts = Counter(text for texts in short for text in texts)
    common = {plain(text) for text, count in counts.items() if count > max(1, len(pages) / 2)}
    values = {plain(example.text) for page in pages for examples in page.fields.values() for example in examples}
    return frozenset(text for text in common - values if any(map(str.isalpha, text)))


def _nothing_found(missing: list[Missing]) -> str:
    if not missing:
        return "The examples give no value to learn from."
    first = missing[0]
    return f"None of the examples is in its page. For one, {first.source} does not show {first.value[:80]!r}."
