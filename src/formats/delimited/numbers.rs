//! Numbers as spreadsheets write them: with decimal commas, and with digits in groups.

use crate::formats::Decimal;

/// What may stand between groups of three digits, whatever the decimal mark.
const GAPS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

/// What a number shows of its decimal mark.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Spelling {
    /// `12`, `1 234` or `1.234`: read as it stands, unless the mark is known to be a comma.
    Plain,
    /// `1,234`: a thousand times more with one mark than with the other.
    Ambiguous,
    /// `12.5` or `1.234,5`: a number with only one of the marks.
    Marked(Decimal),
}

impl Spelling {
    /// `None` if the cell is no number.
    pub fn of(cell: &str) -> Option<Spelling> {
        match (is_number(cell, Decimal::Point), is_number(cell, Decimal::Comma)) {
            (true, true) if cell.contains(',') => Some(Spelling::Ambiguous),
            (true, true) => Some(Spelling::Plain),
            (true, false) => Some(Spelling::Marked(Decimal::Point)),
            (false, true) => Some(Spelling::Marked(Decimal::Comma)),
            (false, false) => None,
        }
    }

    pub fn mark(self) -> Option<Decimal> {
        match self {
            Spelling::Marked(mark) => Some(mark),
            Spelling::Plain | Spelling::Ambiguous => None,
        }
    }
}

/// The mark before the fraction, and the one between groups.
fn marks(decimal: Decimal) -> (char, char) {
    match decimal {
        Decimal::Point => ('.', ','),
        Decimal::Comma => (',', '.'),
    }
}

fn is_number(cell: &str, decimal: Decimal) -> bool {
    let (mark, group) = marks(decimal);
    let digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    fn unsigned(text: &str) -> &str {
        text.strip_prefix(['-', '+', '−']).unwrap_or(text)
    }
    let (mantissa, exponent) =
        unsigned(cell).split_once(['e', 'E']).unwrap_or((unsigned(cell), "0"));
    let (whole, fraction) = mantissa.split_once(mark).unwrap_or((mantissa, ""));
    let grouped = || {
        let mut groups = whole.split(|c| c == group || GAPS.contains(&c));
        let first = groups.next().unwrap_or_default();
        (1..=3).contains(&first.len())
            && digits(first)
            && !first.starts_with('0')
            && groups.all(|group| group.len() == 3 && digits(group))
    };
    whole.len() + fraction.len() > 0
        && digits(fraction)
        && (digits(whole) || grouped())
        && !unsigned(exponent).is_empty()
        && digits(unsigned(exponent))
}

/// The cell as a plain number, if it is a number with this mark.
pub fn plain<'a>(cell: &'a str, decimal: Decimal, buffer: &'a mut String) -> Option<&'a str> {
    let (mark, group) = marks(decimal);
    is_number(cell, decimal).then(|| {
        buffer.clear();
        buffer.extend(cell.chars().filter(|&c| c != group && !GAPS.contains(&c)).map(
            |c| match c {
                '−' => '-',
                _ if c == mark => '.',
                _ => c,
            },
        ));
        buffer.as_str()
    })
}
