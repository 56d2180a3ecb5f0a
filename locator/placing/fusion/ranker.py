def fitted_on() -> str:
    return "The ranker is not fitted yet."
