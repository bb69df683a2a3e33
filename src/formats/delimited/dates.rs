//! Dates as spreadsheets write them. Only a date spelled `2024-01-31` counts as a quantity.

use std::fmt::Write;

const MONTHS: &str = "january february march april may june july august september october \
                      november december";

/// Which of two numbers before a year is the day.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Order {
    DayFirst,
    MonthFirst,
}

impl Order {
    const BOTH: [Order; 2] = [Order::DayFirst, Order::MonthFirst];

    /// The orders in which all the cells are dates: none, one, or both if they could be either.
    pub fn fitting<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> Vec<Order> {
        let fits = |order: &Order| cells.clone().all(|cell| date(cell, *order).is_some());
        let mut orders: Vec<_> = Order::BOTH.into_iter().filter(fits).collect();
        let alike = |cell| date(cell, Order::DayFirst) == date(cell, Order::MonthFirst);
        if orders.len() == 2 && cells.clone().all(alike) {
            // Years come first, or months are named.
            orders.pop();
        }
        orders
    }
}

/// The year, month and day of `31/01/2024`, `1/31/2024`, `2024/01/31`, `31 Jan 2024` and the like.
fn date(cell: &str, order: Order) -> Option<(u16, u16, u16)> {
    let mut parts = cell.split(['/', '.', '-', ' ', ',']).filter(|part| !part.is_empty());
    let (Some(first), Some(second), Some(third), None) =
        (parts.next(), parts.next(), parts.next(), parts.next())
    else {
        return None;
    };
    let named = |word: &str| {
        let starts =
            |month: &str| month.get(..word.len()).is_some_and(|m| m.eq_ignore_ascii_case(word));
        MONTHS.split(' ').zip(1..).find(|(month, _)| word.len() >= 3 && starts(month)).map(|m| m.1)
    };
    let (year, month, day) = if first.len() == 4 && named(first).is_none() {
        (first, second, third)
    } else if named(first).is_some() || (order == Order::MonthFirst && named(second).is_none()) {
        (third, first, second)
    } else {
        (third, second, first)
    };
    let small =
        |part: &str, most| part.parse().ok().filter(|n| part.len() <= 2 && (1..=most).contains(n));
    let year = year.parse().ok().filter(|_| year.len() == 4)?;
    Some((year, named(month).or_else(|| small(month, 12))?, small(day, 31)?))
}

/// The cell as an ISO date, if it is a date.
pub fn iso<'a>(cell: &str, order: Order, buffer: &'a mut String) -> Option<&'a str> {
    let (year, month, day) = date(cell, order)?;
    buffer.clear();
    write!(buffer, "{year:04}-{month:02}-{day:02}").ok()?;
    Some(buffer)
}
