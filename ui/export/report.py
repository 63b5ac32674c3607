"""The report: one page to print or hand on, with no script and nothing to fetch."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from html import escape
from pathlib import Path

from core.fitting.descent import Descent
from core.fitting.report import Report, term_name
from core.wording import quoted
from ui.compute.experiment import Experiment
from ui.export import description, repeating
from ui.export.repeating import GivenAs
from ui.export.svg import svg
from ui.panels import result_charts, result_tables
from ui.panels.markup import html_table
from ui.panels.result_charts import Chart
from ui.panels.result_tables import shown

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>{style}</style>
<main>
<h1>{title}</h1>
{body}
</main>
</html>
"""
_FOR_PASTED_CELLS = "table.txt"
_NEEDS = {"file": "the table", "frame": "the same DataFrame, named table", "arrays": "X and y"}
_MOST_ZEROS = 10
_WIDE, _HALF = 760, 380  # pixels


def _paragraphs(texts: Iterable[str], kind: str = "") -> str:
    return "".join(f'<p class="{kind}">{escape(text)}</p>' for text in texts)


def _table(header: Sequence[str], rows: Iterable[Sequence[str]], kind: str = "") -> str:
    return f'<div class="scrolls {kind}" tabindex="0">{html_table(header, rows)}</div>'


def _figure(chart: Chart, width: int, height: int = 300) -> str:
    title, caption = escape(chart.figure["layout"]["title"]["text"]), escape(chart.caption)
    picture = svg(chart.figure, width, height)
    return f"<figure><h3>{title}</h3>{picture}<figcaption>{caption}</figcaption></figure>"


@dataclass(frozen=True, eq=False)
class Document:
    experiment: Experiment
    result: Report
    descent: Descent | None = None  # if `result` is of its end, and not of the exact solution
    given_as: GivenAs = "file"
    address: str | None = None  # of the page that it was made on
    is_pasted: bool = False

    @classmethod
    def of_a_page(cls, experiment: Experiment, address: str, is_pasted: bool) -> "Document":
        """Without an optimum it is of the end of the run, as the other downloads are."""
        descent = None if experiment.fit.reference.exists else experiment.descent
        result = experiment.at_the_end if descent else experiment.exact
        return cls(experiment, result, descent, address=address, is_pasted=is_pasted)

    def html(self) -> str:
        warnings, notes = result_tables.warnings(self.experiment, self.result)
        sections = {
            "What was fitted": self._facts(),
            "Left out, chosen or converted": self._notes(notes),
            "How well it fits": self._scores(),
            "Coefficients": self._coefficients(),
            "The fit and its residuals": self._residuals(),
            "How to repeat it": self._repeating(),
        }
        parts = [_paragraphs([f"Made with Descent Lab on {date.today()}."], "small"), warnings]
        for heading, content in sections.items():
            if content:
                # On paper, a section with charts may run over a page, and the others stay whole.
                kind = "" if "<svg" in content else "together"
                parts.append(f'<section class="{kind}"><h2>{heading}</h2>\n{content}</section>')
        fit = self.experiment.fit
        return _PAGE.format(
            title=escape(f"{fit.model.title} of {fit.dataset.target_label}"),
            style=Path(__file__).with_suffix(".css").read_text("utf-8"),
            body="\n".join(parts),
        )

    def _facts(self) -> str:
        facts = description.facts(self.experiment, self.result, self.descent, self.given_as)
        items = (f"<dt>{name}</dt><dd>{escape(fact)}</dd>" for name, fact in facts.items())
        return f"<dl>{''.join(items)}</dl>"

    def _notes(self, notes: list[str]) -> str:
        notes = [*description.about_other_columns(self.experiment), *notes]
        if not notes:
            return _paragraphs(["Nothing was left out."])
        return f"<ul>{''.join(f'<li>{escape(note)}</li>' for note in notes)}</ul>"

    def _scores(self) -> str:
        if not self._has_coefficients:
            return ""
        if self.experiment.fit.network:
            table = _table(*result_tables.beside_the_linear_model(self.experiment.fit, self.result))
            return table + _paragraphs(
                filter(None, [self.result.get("linear_model", {}).get("comparison")])
            )
        names = result_tables.measure_names(self.experiment.fit, self.result)
        columns = {"Fitted rows": self.result}
        remark = (
            "No rows were held out. These scores are for the rows that the fit has seen, so it "
            "may do worse on new ones."
        )
        if held := self.result.get("held_out"):
            columns["Held-out rows"] = held
            remark = "The fit has not seen the held-out rows, so they show how it does on new ones."
        rows = [["Rows", *(f"{own['rows_used']:,}" for own in columns.values())]]
        for key, name in names.items():
            rows.append([name, *(shown(own[key], 4) for own in columns.values())])
        return _table(["Measure", *columns], rows) + _paragraphs([remark], "small")

    @property
    def _has_coefficients(self) -> bool:
        has_any = any(term["coefficient"] is not None for term in self.result["terms"])
        return has_any and self.result["status"] != "diverged"

    def _coefficients(self) -> str:
        fit, terms = self.experiment.fit, self.result["terms"]
        if not self._has_coefficients:
            why = "No fit is best" if fit.reference.is_certain else "No solver was named"
            why = "The run diverged" if self.descent else why
            return _paragraphs([f"{why}, so there are none to report."])
        if fit.network:  # one weight says nothing by itself
            return ""
        columns = {
            "Term": list(map(term_name, terms)),
            "Coefficient": [shown(term["coefficient"]) for term in terms],
            **result_tables.statistics(fit, self.result),
        }
        rows = list(zip(*columns.values(), strict=True))
        notes = (
            [] if fit.curve else ["These are for the terms as they are named, not standardized."]
        )
        notes += result_tables.about_the_coefficients(fit, self.result)
        zeros = [term_name(term) for term in terms if term["coefficient"] == 0]
        if len(zeros) > _MOST_ZEROS:  # the few that Lasso keeps must not be lost among them
            rows = [row for row, term in zip(rows, terms, strict=True) if term["coefficient"] != 0]
            notes.append(f"{len(zeros):,} terms are exactly zero: {quoted(zeros, 100)}.")
        content = _table(list(columns), rows, "wide" if len(columns) > 3 else "")
        content += _paragraphs([" ".join(notes)], "small")
        if chart := result_charts.coefficient_chart(fit, self.result):
            lines = len(chart.figure["layout"]["yaxis"]["tickvals"])
            content += _figure(chart, _WIDE, 70 + 22 * lines)
        return content

    def _residuals(self) -> str:
        if not self._has_coefficients:
            return ""
        charts = [make() for make in result_charts.makers(self.experiment, self.descent).values()]
        # With an odd number, the first takes a row of its own.
        first = _figure(charts.pop(0), _WIDE) if len(charts) % 2 else ""
        pair = "".join(_figure(chart, _HALF) for chart in charts)
        return first + (f'<div class="charts">{pair}</div>' if pair else "")

    def _repeating(self) -> str:
        experiment, is_a_run = self.experiment, bool(self.descent)
        file = _FOR_PASTED_CELLS if self.is_pasted else repeating.file_name(experiment.settings)
        ways, content = {}, ""
        if file and (typed := repeating.command(experiment, file, is_a_run)):
            ways["In a terminal"] = typed
        if file or self.given_as != "file":
            ways["In Python"] = repeating.call(experiment, self.given_as, file, is_a_run)
            needs = (
                f"the pasted cells, saved as {file}" if self.is_pasted else _NEEDS[self.given_as]
            )
            content = _paragraphs([f"You need Descent Lab and {needs}."])
        for way, code in ways.items():
            content += f"<h3>{way}</h3><pre>{escape(code)}</pre>"
        if address := escape(self.address or ""):
            content += f'<h3>In the app</h3><p class="small"><a href="{address}">{address}</a></p>'
        return content
