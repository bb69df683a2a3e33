//! The stated limits on input. `docs/operations.md` lists them for users.

/// Bytes in one term or predicate.
pub const TERM_BYTES: usize = 64 * 1024;
/// Arguments of one fact.
pub const ARITY: usize = 64;
/// Depth of the nested terms of KIF and Prolog.
pub const NESTING: usize = 64;
/// Bytes in one gRPC request.
pub const REQUEST_BYTES: usize = 16 * 1024 * 1024;
/// Bytes in one message of a stream that the daemon sends: well under the 4 MiB that clients accept.
pub const PAGE_BYTES: usize = 512 * 1024;
/// Bytes in the result of one task of a cluster.
pub const TASK_RESULT_BYTES: usize = 1024 * 1024 * 1024;
/// Slots, over all predicates that a store has ever held. The index keeps a slot in 25 bits.
pub const SLOTS: usize = 1 << 25;
/// Terms that a store has ever held, and arguments of its live facts. Both are counted in 32 bits.
pub const TERMS: usize = u32::MAX as usize;
/// Blanks in one pattern.
pub const BLANKS: usize = 3;
/// Results that one request may ask for.
pub const RESULTS: usize = 100_000;
/// Bytes in the name of a source or of a discovery.
pub const NAME_BYTES: usize = 1024;
/// Memory for the batches that wait for the writer. Beyond it, senders wait.
pub const WRITE_BUFFER_BYTES: usize = 32 * 1024 * 1024;
/// Requests and streams open at once, over all connections.
pub const STREAMS: usize = 512;

/// The start of every term that facetry exports. Facts that use one are never stored.
pub const DERIVED_PREFIXES: [&str; 2] = ["urn:facetry:", "facetry:"];

/// Why a fact cannot be stored.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum BadFact {
    #[error("the predicate is empty")]
    EmptyPredicate,
    #[error("argument {0} is empty")]
    EmptyArgument(usize),
    #[error("a fact needs at least one argument")]
    NoArguments,
    #[error("{0} arguments are more than the limit of {ARITY}")]
    TooManyArguments(usize),
    #[error("a term of {0} bytes is longer than the limit of {TERM_BYTES}")]
    TermTooLong(usize),
}

/// Checks that a fact is well formed and within the limits.
pub fn check_fact(predicate: &str, args: &[impl AsRef<str>]) -> Result<(), BadFact> {
    let lengths = || args.iter().map(|arg| arg.as_ref().len());
    let longest = lengths().fold(predicate.len(), usize::max);
    if predicate.is_empty() {
        Err(BadFact::EmptyPredicate)
    } else if args.is_empty() {
        Err(BadFact::NoArguments)
    } else if args.len() > ARITY {
        Err(BadFact::TooManyArguments(args.len()))
    } else if let Some(index) = lengths().position(|length| length == 0) {
        Err(BadFact::EmptyArgument(index + 1))
    } else if longest > TERM_BYTES {
        Err(BadFact::TermTooLong(longest))
    } else {
        Ok(())
    }
}

/// Whether a fact is one of facetry's own exported discoveries, which must not become evidence.
pub fn is_derived(predicate: &str, args: &[impl AsRef<str>]) -> bool {
    let reserved = |term: &str| DERIVED_PREFIXES.iter().any(|p| term.starts_with(p));
    reserved(predicate) || args.iter().any(|arg| reserved(arg.as_ref()))
}
