# Distant metastasis within five years, in three public breast-cancer cohorts (Affymetrix HG-U133A).
# The first run downloads the inputs into downloads/. For research, not for clinical decisions.

output: results/breast-cancer
seed: 1

cohorts:
  GSE7390:
    expression: GSE7390
    probes: &platform {path: GPL96, gene_column: Gene symbol}
    # In days. This series' dmfs seems to count deaths too, so tdm is used.
    outcome: {time: t.tdm, event: e.tdm, horizon: 1826}
  GSE11121:
    role: test
    expression: {path: GSE11121, transform: log2} # linear intensities
    probes: *platform
    outcome: {time: t.dmfs, event: e.dmfs, horizon: 60} # in months
  GSE25066:
    role: test
    expression: GSE25066
    probes: *platform
    outcome:
      time: drfs_even_time_years # as GEO spells it
      event: drfs_1_event_0_censored
      event_values: [1]
      horizon: 5

networks:
  string: STRING

identifiers: HGNC

models:
  diffusion:
    graph_kernel: {name: diffusion, t: [0.3, 1, 3], normalized: true}

validation: {folds: 5, repeats: 3}

stability:
  selectors: [random, ttest, network_ttest]

gene_sets:
  collections:
    hallmark: HALLMARK
