"""What a column's name suggests that it holds, in a few languages."""

import re
from functools import cache

from data.table import Column, Table

TIME = re.compile(r"(?i)(t|time|zeit|(second|minute|hour|day|week|month|year)s?)($|[\W_])")
OUTCOME = re.compile(
    r"(?i)(y|target|label|class|outcome|result|response|churn(ed)?|survived|default|fraud|diagnosis)"
)
_TARGETS = "y target label outcome result response ziel zielwert objetivo cible resultado 目标 цель"
_CLASSES = "species clase classe klasse 标签"
# People most often predict these. Prices rank lower, because they are often features for sales.
_RESULTS = "sales revenue profit umsatz gewinn ventas ventes vendas 销量 销售额 売上 выручка"
_PRICES = (
    "price salary wage rent charges preis gehalt lohn miete precio salario prix salaire loyer "
    "preço preco salário prezzo prijs pris cena fiyat harga цена зарплата 价格 房价 価格 가격"
)
_SIZES = "population pop einwohner población gdp total count amount value income area volume"
RANKS = "rank ranking percentile place rang platz puesto 排名"
RESIDUALS = "residual residuals resid"
FITS = f"fitted predicted prediction pred yhat hat ŷ {RESIDUALS}"
UNCERTAINTIES = "sd se sem std stdev stderr err error errors sigma σ uncertainty dy yerr"
_DIFFERENCES = "diff difference change delta gain improvement margin error"
_ANY_RESULT = re.compile("|".join(f"{RANKS} {FITS} {_DIFFERENCES} δ".split()))


def names_a_target(column: Column, table: Table) -> bool:
    name = " ".join(column.words)
    is_coordinate = name == "y" and any(other.name.lower() == "z" for other in table.columns)
    return name in _TARGETS.split() and not is_coordinate


def names_classes(column: Column, table: Table) -> bool:
    name = " ".join(column.words)
    if name in _TARGETS.split():
        return names_a_target(column, table)
    return bool(OUTCOME.fullmatch(name)) or name in _CLASSES.split()


def rank_as_amount(column: Column) -> int:
    """Only sales and prices score above 0. `price` beats `list price` and `price per m`."""
    words, results, prices = column.words, _RESULTS.split(), _PRICES.split()
    if not any(word in results or word in prices for word in words):
        return 0
    by_last_word = 4 if words[-1] in results else 2 if words[-1] in prices else 0
    return 1 + by_last_word + (column.name.lower() == words[0])


def names_a_quantity(column: Column) -> bool:
    words = column.words
    return not {*words[:1], *words[-1:]}.isdisjoint(f"{_RESULTS} {_PRICES} {_SIZES}".split())


def mentions(column: Column, words: str) -> bool:
    """Whether the column's name holds any of the words."""
    return not _set_of(words).isdisjoint(column.words)


@cache
def _set_of(words: str) -> frozenset[str]:
    return frozenset(words.split())


def names_a_difference(column: Column) -> bool:
    return mentions(column, _DIFFERENCES) or "Δ" in column.name


def names_a_result(column: Column, target: Column) -> bool:
    """Whether the name suggests a result of the target, as `price per m²` does for `SalePrice`."""
    name, noun = column.name.lower(), "".join(target.words[-1:])
    if noun not in name and not _ANY_RESULT.search(name):  # quicker than cutting it into words
        return False
    words = column.words
    # The name must begin with the target's: `initial speed` is no result of `speed`.
    for opening in target.words, target.words[-1:]:
        if opening and words[: len(opening)] == opening != words:
            return True
    return mentions(column, RANKS) or mentions(column, FITS) or names_a_difference(column)


def names_an_input(column: Column) -> bool:
    """A capital X does not count, because R gives that name to row numbers."""
    return column.name == "x"
