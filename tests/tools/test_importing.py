import importlib
import pickle
import sys

import pytest

import hb


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a file into a folder on `sys.path`, with the hook installed."""

    def written(name, text):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
        importlib.invalidate_caches()

    monkeypatch.syspath_prepend(tmp_path)
    hb.install_import_hook()
    yield written
    hb.remove_import_hook()
    for name in [name for name in sys.modules if name.startswith("my_")]:
        del sys.modules[name]


def test_a_file_is_imported_by_its_python_name(write):
    write("Helper.hb", "def twice(x) ≔ 2 · x")
    write("MyModel.hb", "## Mine.\nopen Helper\nfn rowTotals(x)[i] ↦ twice(sum[j](x[i, j]))")
    import my_model

    assert my_model.row_totals([[1, 2], [3, 4]]).tolist() == [6, 14]
    assert my_model.__doc__.startswith("Mine.") and my_model.__file__.endswith("MyModel.hb")


def test_the_hook_is_opt_in_and_comes_after_python(write):
    write("MyModel.hb", "fn f ↦ 1")
    write("MyOther.hb", "fn f ↦ 1")
    write("my_other.py", "python = True")
    hb.install_import_hook()
    assert importlib.import_module("my_other").python
    hb.remove_import_hook()
    with pytest.raises(ModuleNotFoundError):
        importlib.import_module("my_model")


def test_options_and_packages(write, tmp_path):
    write("my_package/__init__.py", "")
    write("my_package/Inner.hb", "open Helper def f ≔ g")
    write("library/Helper.hb", "def g ≔ 7")
    hb.install_import_hook(path=[tmp_path / "library"], all=True)
    from my_package import inner

    assert inner.f() == 7


def test_reload_sees_an_edit(write):
    write("MyModel.hb", "fn f ↦ 1 fn gone ↦ 2")
    import my_model

    write("MyModel.hb", "fn f ↦ 3")
    importlib.reload(my_model)
    assert my_model.f() == 3 and not hasattr(my_model, "gone")


def test_a_pickled_record_has_the_class_of_its_module(write):
    write("MyModel.hb", "record Pair(a, b) fn pair(x) ↦ Pair(x, 2)")
    data = pickle.dumps(importlib.import_module("my_model").pair(1))
    del sys.modules["my_model"]
    assert importlib.import_module("my_model").Pair is type(pickle.loads(data))


def test_mistakes(write):
    write("MyModel.hb", "fn f ↦ g")
    with pytest.raises(hb.CompileError, match=r"MyModel.hb:1:8"):
        importlib.import_module("my_model")
    write("my-model.hb", "fn f ↦ 1")
    with pytest.raises(ImportError, match="rename one"):
        importlib.import_module("my_model")
