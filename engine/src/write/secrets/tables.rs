//! The cells of Markdown tables, also in a fragment or a code block, where a parser sees no table.

/// A longer header is no name. It is repeated for each row, so it has to be bounded.
const LONGEST_HEADER: usize = 64;

/// Each cell below a header row, after the header of its column.
pub(super) fn cells_with_headers(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let (mut previous, mut header_row) = ("", Vec::new());
    text.lines().flat_map(move |line| {
        let line_above = std::mem::replace(&mut previous, line);
        if !line.contains('|') {
            header_row.clear();
        } else if line.contains('-') && line.chars().all(|c| "|-:> \t".contains(c)) {
            header_row = cells(line_above).collect();
            return Vec::new();
        }
        let pairs = header_row.iter().copied().zip(cells(line));
        pairs.filter(|(header, _)| header.len() <= LONGEST_HEADER).collect()
    })
}

fn cells(row: &str) -> impl Iterator<Item = &str> {
    let row = row.trim_start_matches([' ', '\t', '>']);
    row.strip_prefix('|').unwrap_or(row).split('|').map(str::trim)
}
