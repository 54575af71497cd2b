from netsvm.graph.compiled import compiled


def test_a_function_compiles_where_numba_has_no_place_for_its_cache():
    """Without a source file Numba finds no folder, as in a read-only install without a home."""
    names = {}
    exec("def double(x): return 2 * x", names)
    double = compiled(names["double"])
    assert double(21) == 42
    assert double.stats.cache_path is None
