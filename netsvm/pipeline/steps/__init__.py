"""The workflow's steps. Each reads its inputs, calls the library and writes its outputs."""
