//! The report: the page, its modules and the service's answers, all in one file.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::{Map, Value, json};
use tonic::Status;

use super::assets::{self, ASSETS, Asset};
use super::{POLICY, answers};
use crate::server::Call;

/// What cannot stand as it is in a `data:` address within an attribute or a script element.
const ESCAPED: &AsciiSet = &CONTROLS.add(b'%').add(b'#').add(b'"').add(b'&').add(b'<');

/// One HTML file with what the page would show of this call's results, as far as there is room.
pub fn report(call: &Call) -> Result<String, Status> {
    // In JSON a `<` is always within a string, and there it can be spelled so as to end no element.
    let answers = answers::record(call)?.to_string().replace('<', "\\u003c");
    // No term can hold the hash of a text that it is part of.
    let nonce = blake3::hash(answers.as_bytes()).to_hex();
    let modules = ASSETS.iter().filter(|asset| asset.is_module());
    let imports: Map<_, _> = modules
        .map(|asset| (format!("assets/{}", asset.path), Value::from(inline(asset))))
        .collect();
    let imports = json!({ "imports": imports });
    let head = format!(
        "<meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}; \
         script-src data: 'nonce-{nonce}'; style-src data:; img-src data:\">\n\
         <script type=\"importmap\" nonce=\"{nonce}\">{imports}</script>\n\
         <script type=\"application/json\" id=\"answers\">{answers}</script>\n"
    );
    Ok(assets::page(&head, inline))
}

/// A file as a `data:` address. Nothing is relative to such an address, so a module's imports become
/// the names that the import map knows.
fn inline(asset: &Asset) -> String {
    let folder = &asset.path[..asset.path.rfind('/').map_or(0, |slash| slash + 1)];
    let text = asset
        .text
        .replace("from \"../", "from \"assets/")
        .replace("from \"./", &format!("from \"assets/{folder}"));
    format!("data:{},{}", asset.media_type(), utf8_percent_encode(&text, ESCAPED))
}
