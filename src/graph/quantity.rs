//! Terms that spell a number or a date, and quantile bins of their values.

use serde::{Deserialize, Serialize};

/// The unit of dates, whose value is a fractional year.
const YEAR: &str = "year";

/// A term read as a number. The value may be infinite, but is never NaN.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Quantity<'a> {
    pub value: f64,
    /// Empty for a plain number.
    pub unit: &'a str,
}

impl<'a> Quantity<'a> {
    /// Reads `4`, `-1.5e3`, `INF`, `2001-09-11`, the same as an RDF or KIF literal,
    /// `(MeasureFn 7819 SquareKilometer)` and the KIF dates `(YearFn 1996)`, `(DayFn …)` and so on.
    pub fn parse(term: &'a str) -> Option<Self> {
        if let Some(call) = term.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
            return match call.split_once(' ')? {
                ("MeasureFn", rest) => {
                    let (amount, unit) = rest.split_once(' ')?;
                    Some(Quantity { value: number(amount)?, unit })
                }
                ("YearFn", year) => Some(Quantity { value: number(year)?, unit: YEAR }),
                ("BeginFn" | "EndFn" | "MonthFn" | "DayFn", rest) => {
                    Self::parse(&rest[rest.find('(')?..])
                }
                _ => None,
            };
        }
        let text = lexical_form(term).trim();
        let plain = number(text).map(|value| Quantity { value, unit: "" });
        plain.or_else(|| date(text).map(|value| Quantity { value, unit: YEAR }))
    }
}

/// The text between the quotes of a literal, still escaped, or the whole of any other term.
pub fn lexical_form(term: &str) -> &str {
    let quoted = term.strip_prefix('"').and_then(|rest| rest.rsplit_once('"'));
    match quoted {
        Some((text, suffix)) if suffix.is_empty() || suffix.starts_with(['@', '^']) => text,
        _ => term,
    }
}

fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|value: &f64| !value.is_nan())
}

/// An ISO date, with or without a time, as a fractional year.
fn date(text: &str) -> Option<f64> {
    let day = text.split(['T', ' ', 'Z']).next()?;
    let (sign, day) = day.strip_prefix('-').map_or((1.0, day), |rest| (-1.0, rest));
    let mut parts = day.split('-');
    let mut part = |digits| parts.next().filter(|p| p.len() == digits)?.parse::<u16>().ok();
    let (year, month, day) = (part(4)?, part(2)?, part(2)?);
    ((1..=12).contains(&month) && (1..=31).contains(&day))
        .then(|| sign * f64::from(year) + f64::from(month - 1) / 12.0 + f64::from(day - 1) / 372.0)
}

/// A number to four significant digits, or to a whole if it has more.
pub fn rounded(value: f64) -> String {
    if value != 0.0 && !(1e-4..1e15).contains(&value.abs()) {
        return format!("{value:.3e}");
    }
    let decimals = (3.0 - value.abs().log10().floor()).clamp(0.0, 7.0) as usize;
    let text = format!("{value:.decimals$}");
    if decimals > 0 { text.trim_end_matches('0').trim_end_matches('.').into() } else { text }
}

/// The numbers from `low` up to but not including `high`, in words. Either may be infinite.
pub fn interval_text(low: f64, high: f64) -> String {
    match (low.is_finite(), high.is_finite()) {
        (true, true) => format!("{} up to {}", rounded(low), rounded(high)),
        (true, false) => format!("{} or more", rounded(low)),
        (false, true) => format!("under {}", rounded(high)),
        (false, false) => "any number".into(),
    }
}

/// Bins that hold about equally many of some values. Equal values share a bin.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Bins {
    /// The least value of every bin but the first, ascending.
    pub cuts: Vec<f64>,
}

impl Bins {
    /// At most `bins` bins, none of them empty.
    pub fn quantiles(mut values: Vec<f64>, bins: usize) -> Bins {
        values.sort_unstable_by(f64::total_cmp);
        let mut cuts = Vec::new();
        let mut start = 0;
        // Each bin takes an equal share of what is left, so one common value costs only one bin.
        for left in (2..=bins).rev() {
            let Some(&last) = values.get(start + ((values.len() - start) / left).max(1) - 1) else {
                break;
            };
            let (below, above) =
                (values.partition_point(|&v| v < last), values.partition_point(|&v| v <= last));
            start = if above == values.len() && below > start { below } else { above };
            cuts.extend(values.get(start));
        }
        Bins { cuts }
    }

    pub fn count(&self) -> usize {
        self.cuts.len() + 1
    }

    pub fn bin(&self, value: f64) -> usize {
        self.cuts.partition_point(|&cut| cut <= value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_in_every_syntax() {
        let read = |term| Quantity::parse(term).map(|q| (q.value, q.unit));
        assert_eq!(read("-1.5e3"), Some((-1500.0, "")));
        assert_eq!(read("\"41\"^^<http://www.w3.org/2001/XMLSchema#integer>"), Some((41.0, "")));
        assert_eq!(read("(MeasureFn 7819 SquareKilometer)"), Some((7819.0, "SquareKilometer")));
        assert_eq!(read("(DayFn 3 (MonthFn May (YearFn 1996)))"), Some((1996.0, YEAR)));
        assert_eq!(read("2001-07-01"), Some((2001.5, YEAR)));
        assert_eq!([read("nan"), read("4 legs"), read("2001-13-01"), read("(")], [None; 4]);
    }

    #[test]
    fn bins_are_balanced_and_never_empty() {
        let cuts = |values: &[f64], bins| Bins::quantiles(values.to_vec(), bins).cuts;
        assert_eq!(cuts(&[6.0, 5.0, 4.0, 3.0, 2.0, 1.0], 3), [3.0, 5.0]);
        assert_eq!(cuts(&[0.0, 0.0, 0.0, 0.0, 1.0, 2.0], 4), [1.0, 2.0]);
        assert_eq!(cuts(&[0.0, 1.0, 1.0, 1.0, 1.0, 1.0], 2), [1.0]);
        assert_eq!([cuts(&[7.0; 5], 4), cuts(&[], 4)], [[0.0; 0]; 2]);
    }
}
