"""The default estimator: every source of evidence gives weighted sites, and a learned ranker weighs them."""
