//! The figures of `docs/completion.md`: `cargo bench --bench completion -- [CASE...]`.

#[path = "../common/mod.rs"]
mod common;
mod judging;
mod ranking;
mod serving;
mod small;
#[path = "../../tests/daemon/support.rs"]
mod support;

fn main() {
    ranking::run();
    judging::run();
    small::run();
    serving::run();
}
