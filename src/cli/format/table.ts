/**
 * Rows of cells as columns, aligned to the right but for the first `leftAligned`. The first row has
 * a cell in every column.
 */
export function formatTable(
  rows: readonly (readonly string[])[],
  { leftAligned = 0 } = {},
): string {
  const widths = rows[0].map((_, column) =>
    rows.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), 0),
  );
  const formatRow = (row: readonly string[]) =>
    row
      .map((cell, column) =>
        column < leftAligned ? cell.padEnd(widths[column]) : cell.padStart(widths[column]),
      )
      .join('  ');
  return rows.map((row) => formatRow(row).trimEnd()).join('\n');
}
