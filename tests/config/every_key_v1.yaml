output: out
seed: 2
identifiers: hgnc.txt
keep_shared_patients: true
downloads: cache
small_jobs: true
cohorts:
  a:
    role: train
    expression: {path: a.xlsx, format: xlsx, genes_in: rows, transform: log2, sheet: values}
    probes: {path: p.tsv, gene_column: symbol, probe_column: id, collapse: median}
    samples: {path: a.xlsx, format: xlsx, sheet: 2, sample_column: name}
    outcome: {time: years, event: status, horizon: 5, event_values: [dead]}
    filter: {er: positive}
    group: patient
    batch: centre
    adjust_for: [age]
    matrices: {copies: copies.tsv}
    kernels: {trees: trees.tsv}
  b:
    role: test
    expression: GSE7390
    outcome: {column: response, positive: [poor], continuous: false}
networks:
  string: {path: links.txt.gz, format: string, info: info.txt.gz, min_score: 700}
  biogrid: {path: b.txt, organism: 9606, weight_column: none, largest_component: true, keep_outside_genes: true}
models:
  mixed:
    graph_kernel: {name: diffusion, t: [1, 3], normalized: true}
    networks: [biogrid]
    covariates: [age, grade]
    categorical: [grade]
    matrices: [copies]
    kernels: [trees]
    weights: alignment
  short:
    graph_kernel: {name: regularized, c: 1}
    select: {selector: network_ttest, size: 50, ensemble: frequency, bootstraps: 10, C: 1}
  cubic: {graph_kernel: pseudoinverse, kernel: poly, degree: 3, gamma: 1, coef0: 1, C: [1, .inf]}
  fourier: {estimator: logistic, kernel: rbf, random_features: 500}
  sphere: {estimator: svdd, nu: 0.2, kernel: laplace}
  age: {expression: false, covariates: age, weights: {clinical: 1}}
validation: {folds: 4, repeats: 2, inner_folds: 2, C: [1], leave_one_batch_out: true}
controls: {shuffles: 19, rewirings: 19, permutations: 19, random_signatures: 19}
stability:
  size: [50, 100]
  pairs: 5
  perturbations: [hard, soft]
  selectors: [ttest, lasso]
  ensembles: [single, mean]
  bootstraps: 10
  C: 1
  classifier: svm
  graph_kernel: {name: diffusion, t: 1}
  primary: {selector: network_svm, ensemble: mean, perturbation: soft}
gene_sets: {collections: {hallmark: h.gmt}, signatures: s.gmt, permutations: 99, min_size: 3, max_size: 100}
