"""From counts to each node's words: HSWLM (Dehghani et al. 2016), and RobustHSWLM."""
