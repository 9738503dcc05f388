# How the false discovery rate trades long lists against safe ones, over three draws of the splits.
notebook: hswlm_6_beyond
grid:
  fdr: [0.001, 0.01, 0.05, 0.1, 0.2, 0.5]
  seed: [0, 1, 2]
  peers: [false]
