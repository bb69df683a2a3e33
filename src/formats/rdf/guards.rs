//! Checks on the bytes of RDF/XML and JSON-LD, ahead of parsers that lack them.

use foldhash::HashMap;

use crate::limits::NESTING;

/// What an XML entity may expand to. They abbreviate namespaces, and a few that refer to each other
/// could otherwise fill the memory.
const ENTITY_BYTES: usize = 512;
/// Each level of nested nodes is an object within an array.
const JSON_DEPTH: usize = 2 * NESTING;

#[derive(Default)]
pub struct XmlGuard {
    /// The start of what follows the latest `<`.
    tag: Vec<u8>,
    entity_lengths: HashMap<String, usize>,
    root_open: bool,
}

impl XmlGuard {
    pub fn observe(&mut self, chunk: &[u8]) -> Result<(), String> {
        for (place, piece) in chunk.split(|&byte| byte == b'<').enumerate() {
            if place > 0 {
                self.end_tag()?;
            }
            self.tag.extend(piece.iter().take(ENTITY_BYTES + 1 - self.tag.len()));
            if self.tag.len() > ENTITY_BYTES && self.tag.starts_with(b"!ENTITY") {
                self.end_tag()?;
            }
        }
        Ok(())
    }

    /// Whether the document has not been closed. The parser takes any end of input for its end.
    pub fn is_cut_short(&self) -> bool {
        self.root_open && !self.tag.starts_with(b"/rdf:RDF")
    }

    fn end_tag(&mut self) -> Result<(), String> {
        if self.tag.starts_with(b"rdf:RDF") || self.tag.starts_with(b"/rdf:RDF") {
            self.root_open = self.tag[0] != b'/';
        } else if self.tag.starts_with(b"!ENTITY") {
            let text = String::from_utf8_lossy(&self.tag);
            let used = text.split('&').skip(1).filter_map(|rest| Some(rest.split_once(';')?.0));
            let expansions = used.filter_map(|name| self.entity_lengths.get(name));
            let length = self.tag.len() + expansions.sum::<usize>();
            if length > ENTITY_BYTES {
                return Err(format!(
                    "an XML entity is longer than the limit of {ENTITY_BYTES} bytes"
                ));
            }
            let name = text["!ENTITY".len()..]
                .trim_start()
                .trim_start_matches('%')
                .split_whitespace()
                .next();
            self.entity_lengths.insert(name.unwrap_or_default().to_owned(), length);
        }
        self.tag.clear();
        Ok(())
    }
}

/// Bounds the nesting of JSON, since the parser follows nested contexts by recursion.
#[derive(Default)]
pub struct JsonGuard {
    depth: usize,
    in_string: bool,
    escaped: bool,
}

impl JsonGuard {
    pub fn observe(&mut self, chunk: &[u8]) -> Result<(), String> {
        for &byte in chunk {
            match (self.in_string, byte) {
                _ if std::mem::take(&mut self.escaped) => {}
                (true, b'\\') => self.escaped = true,
                (_, b'"') => self.in_string = !self.in_string,
                (false, b'{' | b'[') if self.depth == JSON_DEPTH => {
                    return Err(format!(
                        "the JSON is nested more deeply than the limit of {JSON_DEPTH}"
                    ));
                }
                (false, b'{' | b'[') => self.depth += 1,
                (false, b'}' | b']') => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
        }
        Ok(())
    }
}
