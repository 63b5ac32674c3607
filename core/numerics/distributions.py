"""Student's t, of which the normal distribution is the case of infinite degrees of freedom."""

import math


def two_sided_p(t: float, freedom: float) -> float:
    if math.isinf(freedom) or math.isinf(t * t):
        return math.erfc(abs(t) / math.sqrt(2))
    total = freedom + t * t
    return _incomplete_beta(freedom / 2, 0.5, freedom / total, t * t / total)


def critical_value(level: float, freedom: float) -> float:
    """The t with `level` of the distribution between −t and t. The tail is convex in t, so
    Newton's method climbs to it from zero, until rounding stops it."""
    t = 0.0
    while True:
        step = (two_sided_p(t, freedom) - (1 - level)) / (2 * _density(t, freedom))
        if not step > 1e-15 * t:
            return t
        t += step


def _density(t: float, freedom: float) -> float:
    if math.isinf(freedom):
        return math.exp(-t * t / 2) / math.sqrt(2 * math.pi)
    log_peak = math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2)
    fall = (freedom + 1) / 2 * math.log1p(t * t / freedom)
    return math.exp(log_peak - fall) / math.sqrt(freedom * math.pi)


def _incomplete_beta(a: float, b: float, x: float, rest: float) -> float:
    """Iₓ(a, b) from its continued fraction (DLMF 8.17.22). `rest` is 1 − x without the rounding."""
    if x == 0:
        return 0.0
    if x > (a + 1) / (a + b + 2):
        return 1 - _incomplete_beta(b, a, rest, x)
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    front = math.exp(a * math.log(x) + b * math.log(rest) - log_beta) / a
    fraction, upper, lower = 1.0, 1.0, 0.0  # Lentz's method
    for n in range(1, 20_000):
        m = n // 2
        term = -(a + m) * (a + b + m) if n % 2 else m * (b - m)
        term *= x / ((a + n - 1) * (a + n))
        upper, lower = 1 + term / upper, 1 / (1 + term * lower)
        fraction *= upper * lower
        if n > 2 and abs(upper * lower - 1) < 1e-15:
            break
    return front / fraction
