import doctest
import inspect

import pytest

import explorer_core


@pytest.mark.parametrize("name", explorer_core.__all__)
def test_every_public_name_has_an_example_that_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    public = getattr(explorer_core, name)
    text = inspect.getdoc(public)
    assert "Examples\n--------" in text
    example = doctest.DocTestParser().get_doctest(text, {name: public}, name, None, 0)
    outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE).run(example)
    assert outcome.attempted
    assert not outcome.failed
