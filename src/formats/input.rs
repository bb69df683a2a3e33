//! A stream of UTF-8 whose start can be looked at before it is read.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

/// How much of a file its format and layout are worked out from.
const SAMPLE_BYTES: usize = 256 * 1024;
pub(super) const BUFFER_BYTES: usize = 64 * 1024;
/// The longest row or form: room for a fact at the limits. It bounds the memory that an unclosed
/// quote or bracket can take.
pub(super) const ROW_BYTES: usize = 8 * 1024 * 1024;

pub(super) struct Input<'a> {
    start: Vec<u8>,
    rest: Box<dyn Read + 'a>,
}

impl<'a> Input<'a> {
    pub fn open(bytes: impl Read + 'a, encoding: Option<&'static Encoding>) -> io::Result<Self> {
        let mut bytes = BufReader::with_capacity(BUFFER_BYTES, bytes);
        // No text starts with the first byte of gzip's signature.
        let bytes: Box<dyn Read> = match bytes.fill_buf()?.first() {
            Some(0x1f) => Box::new(MultiGzDecoder::new(bytes)),
            _ => Box::new(bytes),
        };
        let decoded = DecodeReaderBytesBuilder::new()
            .encoding(encoding)
            .bom_override(true)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(bytes);
        // The decoder loses the end of a character if its last read is into a very short buffer.
        let mut rest = BufReader::with_capacity(BUFFER_BYTES, decoded);
        let mut start = Vec::new();
        rest.by_ref().take(SAMPLE_BYTES as u64).read_to_end(&mut start)?;
        Ok(Input { start, rest: Box::new(rest) })
    }

    /// The first lines, each ending in `\n`.
    pub fn sample(&self) -> String {
        let line_end = memchr::memrchr2(b'\n', b'\r', &self.start);
        let end = line_end.filter(|_| self.start.len() == SAMPLE_BYTES).unwrap_or(self.start.len());
        String::from_utf8_lossy(&self.start[..end]).replace("\r\n", "\n").replace('\r', "\n") + "\n"
    }

    /// The whole stream as it is.
    pub fn bytes(self) -> impl Read + 'a {
        Cursor::new(self.start).chain(self.rest)
    }

    /// The whole stream with every line ending in `\n`, so that neither line numbers nor strings
    /// of several lines depend on the system that saved it.
    pub fn text(self) -> impl BufRead + 'a {
        let lines = Newlines { inner: self.bytes().chain(&b"\n"[..]), after_return: false };
        BufReader::with_capacity(BUFFER_BYTES, lines)
    }
}

struct Newlines<R> {
    inner: R,
    after_return: bool,
}

impl<R: Read> Read for Newlines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.inner.read(buffer)?;
            if !self.after_return && memchr::memchr(b'\r', &buffer[..length]).is_none() {
                return Ok(length);
            }
            let mut kept = 0;
            for index in 0..length {
                let byte = buffer[index];
                buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                kept += usize::from(byte != b'\n' || !self.after_return);
                self.after_return = byte == b'\r';
            }
            if kept > 0 || length == 0 {
                return Ok(kept);
            }
        }
    }
}

/// A reader that shows each chunk to an observer, which may refuse it.
pub(super) struct Tap<R, F> {
    inner: R,
    observe: F,
}

impl<R: Read, F: FnMut(&[u8]) -> Result<(), String>> Tap<R, F> {
    pub fn new(inner: R, observe: F) -> Self {
        Tap { inner, observe }
    }
}

impl<R: Read, F: FnMut(&[u8]) -> Result<(), String>> Read for Tap<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.inner.read(buffer)?;
        (self.observe)(&buffer[..length]).map_err(io::Error::other)?;
        Ok(length)
    }
}
