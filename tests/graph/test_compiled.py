import shutil
import subprocess
import sys

from netsvm.graph.compiled import PACKAGE, compiled


def test_a_function_compiles_where_numba_has_no_place_for_its_cache():
    """Without a source file Numba finds no folder, as in a read-only install without a home."""
    names = {}
    exec("def double(x): return 2 * x", names)
    double = compiled(names["double"])
    assert double(21) == 42
    assert double.stats.cache_path is None


def test_an_edit_to_a_called_function_reaches_the_cached_caller(tmp_path):
    package = tmp_path / "netsvm"
    (package / "graph").mkdir(parents=True)
    (package / "__init__.py").touch()
    shutil.copy(PACKAGE / "graph/compiled.py", package / "graph")
    start = "from netsvm.graph.compiled import compiled\n"
    caller = "from netsvm.inner import inner\n@compiled\ndef outer(): return inner()\n"
    (package / "outer.py").write_text(start + caller)
    script = "from netsvm.outer import outer as f; print(f(), len(f.stats.cache_hits))"
    printed = []
    for value in (1, 1, 22):
        (package / "inner.py").write_text(f"{start}@compiled\ndef inner(): return {value}\n")
        printed.append(
            subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).split()
        )
    assert printed == [[b"1", b"0"], [b"1", b"1"], [b"22", b"0"]]
