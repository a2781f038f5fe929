"""A seeded walk through uploads, second tables, sheets, pins, restarts and Back, with no browser.

Three things must hold: the work always reopens, the screen and every download agree, and no setting vanishes
unannounced. For a long walk, set WALK_STEPS and perhaps WALK_SEED. A failure lists the steps that led to it.
"""

import os
import random
import re
from collections import Counter
from dataclasses import replace
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest
from streamlit.testing.v1.element_tree import Block, Widget

from explorer_core.export.labelled_rows import LabelledRows
from explorer_core.ui import autosave
from explorer_core.ui.data import side_effects
from explorer_core.ui.links import to_link
from explorer_core.ui.session import Visit
from explorer_core.workspace.folders import DiskFolder
from explorer_core.workspace.project import read_project
from explorer_core.workspace.store import Store
from explorer_core.workspace.workspace import Workspace
from tests.apps import checked, words
from tests.support import ROOT
from tests.walking import SECOND_TABLES, SEED, TABLES, check_downloads

STEPS = int(os.environ.get("WALK_STEPS", 30))
# Forget is meant to lose work. The others come and go with background jobs, and would make two walks differ.
LEFT_ALONE = re.compile("forget-|-stop$|-more$|^stage-row$|pasted|^recipe_|^saved_model$|^download")
# The settings that a control may reset, besides one whose name is part of its key.
RESETS = {
    "max_size|min_size|equal_sizes": {"max_size", "min_size", "equal_sizes"},
    "no_limits": {"max_size", "min_size", "equal_sizes", "capacity"},
    "remove_fixed|remove_candidates": {"capacity"},
    "remove_distances|^distances": {"key", "distance_columns"},
    "globe|plain_table|no_map|show_map|remove_distances|^distances": {"columns", "distance"},
    "^(columns|use-|order-)": {"columns", "log", "categories", "orders", "column_weights", "describe_only"},
    "^weight-": {"column_weights"},
    "^name-": {"names"},
    "_cost|closable|k_or_cheapest": {"any_k"},
    "remove-run": {"runs"},
}
UNDOING = re.compile("^undo_")
# How a sentence names a setting, unless by its value.
CALLED = {
    "pins": "existing site",
    "log": "log scales",
    "categories": "categories",
    "orders": "orders",
    "column_weights": "weights",
    "describe_only": "only describe",
    "missing": "missing cells",
    "on_rows": "in place of the rows",
    "objective": "in place of the rows",
}


def settings_of(work):
    """The settings that differ from their defaults. The app itself chooses a new table's scaling and k."""

    def flat(work):
        spec = work.spec
        names = {name for naming in work.namings for name in naming.names if name}
        own = {"unit": work.view_options.unit, "names": names, "runs": work.kept_runs, "title": work.title}
        return vars(spec.preparation) | vars(spec.problem) | vars(spec.search) | own | {"scale": None, "k": None}

    usual = flat(Workspace())
    return {name: value for name, value in flat(work).items() if value != usual[name]}


def key_of(widget):
    return (widget.key or widget.label).split("@")[0]


class Walk:
    def __init__(self, monkeypatch, folder):
        self.random = random.Random(SEED)
        self.taken = []
        self.uploaded = set()
        self.downloads = {}
        self.page, self.results_tab = "cluster", "Profiles"
        monkeypatch.setattr(autosave, "store_for", lambda _: Store(DiskFolder(folder), 10**9, 10**6))
        draw = st.download_button

        def download_button(label, data, *args, **options):
            self.downloads[label] = data
            return draw(label, data, *args, **options)

        monkeypatch.setattr(st, "download_button", download_button)
        self.arrive({})

    @property
    def visit(self):
        return self.app.session_state["visit"]

    @property
    def work(self):
        return self.visit.tab_state.current

    def step(self):
        odds = {self.poke: 14, self.pin: 3, self.add_table: 4, self.take_offer: 4, self.name_a_cluster: 2}
        odds |= {self.turn_page: 3, self.pick_sheet: 2, self.upload: 1.5, self.restart: 1, self.link_and_back: 0.5}
        odds |= {self.compare_downloads: 1}
        self.random.choices(list(odds), list(odds.values()))[0]()

    # What a user does

    def poke(self):
        widget = self.random.choice(list(self._widgets(self.app._tree)))
        kind, options = widget.type, getattr(widget, "options", None)
        if kind == "multiselect" and options:
            chosen = {options[i] for i in widget.indices} ^ {self.random.choice(options)}
            self.use(widget, [option for option in options if option in chosen][: widget.max_selections or None])
        elif options:
            self.use(widget, self.random.choice([option for option in options if option != "Digits"]))
        elif kind == "number_input":
            sizes = {"max_size": [None, 6, 20, 2_000], "min_size": [None, 2, 300]}
            self.use(widget, self.random.choice(sizes.get(key_of(widget), [2, 3, 4, 5])))
        elif kind == "text_input":
            self.use(widget, f"Word {len(self.taken)}")
        elif kind in ("button", "toggle"):
            self.use(widget, kind == "button" or not widget.value)

    def pin(self, place=None):
        if (pins := self.find("pins")) and pins.options:
            chosen = [pins.options[i] for i in pins.indices]
            self.use(pins, list(dict.fromkeys([*chosen, place or self.random.choice(pins.options)])))

    def add_table(self, key=None):
        key = key or self.random.choice(list(SECOND_TABLES))
        if uploader := self.find(key):
            name = self.random.choice(list(SECOND_TABLES[key]))
            self.use(uploader, (name, SECOND_TABLES[key][name], "text/csv"))

    def take_offer(self):
        if offer := self.find("use_setup") or self.find("show_map") or self.find("drop_draft"):
            self.use(offer, True)

    def name_a_cluster(self):
        self.turn_page("results")
        if box := self.find(f"name-{self.random.randint(1, self.work.spec.k)}"):
            self.use(box, f"Group {len(self.taken)}x")

    def pick_sheet(self):
        self.turn_page("data")
        if box := self.find("read_sheet"):
            self.use(box, self.random.choice(box.options))

    def upload(self, name=None):
        name = name or self.random.choice(list(TABLES))
        self.use(self.find("source"), "Your file")
        self.use(self.find("upload"), (name, TABLES[name], "text/csv"))
        self.uploaded.add(name)

    def turn_page(self, page=None, tab="Profiles"):
        if page is None:
            page, tab = self.random.choice(["cluster", "data", "results"]), self.random.choice([tab, "Runs", "Table"])
        self.taken.append(f"go to {page}, {tab}")
        self.page, self.results_tab = page, tab
        self.app.switch_page(f"pages/{page}.py")
        self._run()

    def restart(self):
        """The server has lost all but its folder, and the tab tells it who it was."""
        self._comes_back("restart")

    def link_and_back(self):
        self._comes_back("follow a link, and go back", {"data": self.random.choice(["wine", "iris"]), "k": "4"})

    def use(self, widget, value):
        key, before, said = key_of(widget), self.work, self._sentences()
        self.taken.append(f"{key} = {value[0] if widget.type == 'file_uploader' else value!r}")
        widget.set_value(value)
        self._run()
        self._check_is_kept()
        self._check_nothing_vanished(before, key, self._sentences() - said)

    # What must hold

    def compare_downloads(self, everything=False):
        self.turn_page("results")
        self.taken.append("compare the downloads")
        names = [box.value for box in self.app.text_input if key_of(box).startswith("name-")]
        if not names:
            assert words(self.app, "problem"), "Results has neither clusters nor a refusal"
            return
        sizes = [int(size) for size in re.findall(r"^(\d+) \w+ \(", words(self.app, "subhead"), re.MULTILINE)]
        self.turn_page("results", "Download")
        spec, notes = self.work.spec, words(self.app, "caption")
        slow = () if everything else ("Report (HTML)", "Slides (PowerPoint)", "Short slides")
        files = {label: build() for label, build in self.downloads.items() if label not in slow}
        source = SimpleNamespace(file=spec.source.file, distances=spec.preparation.distances)
        check_downloads(files, names, sizes, source if source.file and "another cluster" not in notes else None)
        assert read_project(files["Save project"])[0] == self.work, "The project does not reopen"

    def _check_is_kept(self):
        saver = self.visit.autosaver
        assert saver.store.tab_state(saver.owner, saver.tab) == self.visit.tab_state, "The work would not reopen"
        kept = [saver.work(recent.name) for recent in saver.recent()]
        assert kept.count(self.work) == self.work.is_own, "The work would not reopen from the list"
        assert self.uploaded <= {work.spec.source.file.name for work in kept if work.spec.source.file}

    def _comes_back(self, how, detour=None):
        self.taken.append(how)
        before, headline, dropped = self.work, words(self.app, "headline"), self.find("undo_change")
        if detour:
            self.arrive(detour, self.visit)
        self.arrive(to_link(before), self.visit)
        assert (self.work, words(self.app, "headline")) == (before, headline), "The work does not reopen as it was"
        assert detour or not dropped or self.find("undo_change"), "The sentence on a dropped setting is gone"

    def _check_nothing_vanished(self, before, key, sentences):
        if self._table_of(before) != self._table_of(self.work) or key.startswith("open-"):
            saver = self.visit.autosaver
            kept = [*self.visit.tab_state.all_work, *(saver.work(recent.name) for recent in saver.recent())]
            if before in kept or not before.is_own:
                return
        if UNDOING.match(key):
            return
        old, new, said = settings_of(before), settings_of(self.work), " ".join(sentences)
        gone = old.keys() - new.keys()
        gone |= {name for name in ("pins", "names") if len(new.get(name, ())) < len(old.get(name, ()))}
        if new.get("fixed") != old.get("fixed") and new.get("fixed"):  # the table may list what was pinned
            gone.discard("pins")
        asked = set().union(*(names for pattern, names in RESETS.items() if re.search(pattern, key)))
        for name in gone - asked:
            called = CALLED.get(name, str(getattr(old[name], "name", old[name])))
            starts_again = "start again" in said and name not in ("pins", *SECOND_TABLES)
            assert name in key or called in said or starts_again, f"{name} vanished unannounced: {said}"

    # The app

    def arrive(self, link, last_visit=None):
        """Begin a new session at this address, with the greeting that the tab's script would send."""
        hello = {"token": "0" * 32, "address": urlencode(link)}
        if last_visit:
            hello |= {"tab": last_visit.id, "query": urlencode(to_link(last_visit.tab_state.current))}
            last_visit.end()
        self.app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120)
        self.app.session_state["visit"] = Visit(scratch={"hello": hello})
        self._run()
        if self.page != "cluster":
            self.turn_page(self.page, self.results_tab)

    def find(self, key):
        return next((widget for widget in self._widgets(self.app._tree) if key_of(widget) == key), None)

    def _run(self):
        for key, value in {"fold": True, "kept": True, "results-tab": self.results_tab}.items():
            self.app.session_state[key] = value
        self.downloads.clear()
        checked(self.app.run())
        for _, job in self.visit.jobs.values():
            job.stop()

    def _widgets(self, block):
        for node in block.children.values():
            if isinstance(node, Block) and not LEFT_ALONE.search(getattr(node, "key", None) or ""):
                yield from self._widgets(node)
            elif isinstance(node, Widget) and not node.disabled and not LEFT_ALONE.search(key_of(node)):
                yield node

    def _sentences(self):
        return Counter(words(self.app, "notice").splitlines())

    @staticmethod
    def _table_of(work):
        file = work.spec.source.file
        return (file.blob, file.reading.sheet) if file else work.spec.source


@pytest.fixture
def walk(monkeypatch, tmp_path):
    walk = Walk(monkeypatch, tmp_path)
    yield walk
    print(*walk.taken, sep="\n")


@pytest.mark.parametrize("table", ["towns.csv", "shops.xlsx"])
def test_work_reopens_downloads_agree_and_no_setting_vanishes(walk, table):
    walk.upload(table)
    walk.take_offer()
    for _ in range(STEPS):
        walk.step()
    walk.restart()
    walk.compare_downloads(everything=True)


def test_another_reading_of_the_file_names_the_second_tables_that_go_and_leaves_no_stray_pin(walk):
    walk.upload("towns.csv")
    walk.take_offer()
    walk.pin("Cburg")
    walk.add_table("candidates")
    walk.turn_page("data")
    walk.use(walk.find("read_header"), "None")
    assert "drops the candidates in" in words(walk.app, "notice")
    walk.turn_page("cluster")
    assert not words(walk.app, "problem")


def test_the_walk_notices_work_that_does_not_reopen(walk, monkeypatch):
    walk.upload("towns.csv")
    walk.pin()
    read = Store.tab_state
    monkeypatch.setattr(Store, "tab_state", lambda *args: (kept := read(*args)) and _unpinned(kept))
    with pytest.raises(AssertionError, match="does not reopen"):
        walk.restart()


def _unpinned(tab_state):
    return tab_state.editing(tab_state.current.changed(pins=()))


def test_the_walk_notices_a_download_that_disagrees(walk, monkeypatch):
    walk.upload("shops.csv")
    excel = LabelledRows.excel
    monkeypatch.setattr(LabelledRows, "excel", lambda rows: excel(replace(rows, labels=rows.labels[::-1])))
    with pytest.raises(AssertionError, match=r"Excel\) disagrees"):
        walk.compare_downloads()


def test_the_walk_notices_a_setting_that_vanishes(walk, monkeypatch):
    walk.upload("towns.csv")
    walk.take_offer()
    walk.pin("Cburg")
    monkeypatch.setattr(side_effects, "report", lambda *_: None)
    with pytest.raises(AssertionError, match="pins vanished unannounced"):
        walk.add_table("distances")
