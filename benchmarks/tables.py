"""Print a lake's findings as the Markdown tables of docs/benchmarks.md.

python benchmarks/tables.py [--lake DIR] [STUDY ...]
"""

import argparse
import re
from collections.abc import Iterable, Iterator

from routelake.lake.catalog import connect
from routelake.lake.layout import DEFAULT_LAKE, Lake
from routelake.problem.errors import InputError
from routelake.report.findings import Findings
from routelake.report.tables import Cell, TextTable, experiment_tables


def markdown(table: TextTable) -> str:
    rule = ["---" if column < table.names else "---:" for column in range(len(table.header))]
    rows = [map(escaped, table.header), rule, *(map(cell_text, row) for row in table.rows)]
    return f"**{table.title}.** {table.note}\n\n" + "\n".join(map(line, rows))


def line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def cell_text(cell: Cell) -> str:
    return escaped(f"{cell.text} ({cell.detail})" if cell.detail else cell.text)


def escaped(text: str) -> str:
    return re.sub(r"([\\|*_`<\[$])", r"\\\1", " ".join(text.split()))


def sections(lake: Lake, studies: list[str]) -> Iterator[str]:
    with connect(lake) as database:
        for study in studies or sorted(record.name for record in lake.records()):
            findings = Findings.load(database, study)
            if not findings.rows:
                raise InputError(f"the study {study!r} has no findings", lake.root)
            for experiment in sorted({row.experiment for row in findings.rows if row.experiment}):
                yield f"### {escaped(study)}: {escaped(experiment)}"
                yield from map(markdown, experiment_tables(findings.of(experiment), budgets={}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("studies", nargs="*", metavar="STUDY", help="all, if none is named")
    parser.add_argument("--lake", default=DEFAULT_LAKE)
    arguments = parser.parse_args()
    try:
        print("\n\n".join(sections(Lake.open(arguments.lake), arguments.studies)))
    except InputError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
