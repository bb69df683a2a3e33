//! The web page, and the report that holds its read-only views in one file.
//!
//! The page is a client like any other: all that it knows, it asks the service for.

mod answers;
mod assets;
mod report;

use axum::Router;
use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS,
};
use axum::response::IntoResponse;
use axum::routing::get;

pub use report::report;

use assets::{ASSETS, Asset};

/// What both the page and the report forbid. With trusted types required and none defined, the
/// browser itself refuses to turn a string into markup.
const POLICY: &str = "default-src 'none'; base-uri 'none'; form-action 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";
const PAGE_POLICY: &str = "script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; frame-ancestors 'none'";

/// `/` and `/assets/…`, which need no token.
pub fn router() -> Router {
    // Relative addresses let a proxy serve the page under any path.
    let address = |asset: &Asset| format!("assets/{}", asset.path);
    // Or else each level of imports would cost a round trip.
    let preload = |asset| format!("<link rel=\"modulepreload\" href=\"{}\">\n", address(asset));
    let preloads: String = ASSETS.iter().filter(|asset| asset.is_module()).map(preload).collect();
    let page = assets::page(&preloads, address);
    let router = Router::new().route("/", get(async || file("text/html; charset=utf-8", page)));
    ASSETS.iter().fold(router, |router, asset: &Asset| {
        let answer = async || file(asset.media_type(), asset.text);
        router.route(&format!("/assets/{}", asset.path), get(answer))
    })
}

fn file<B: IntoResponse>(media_type: &'static str, body: B) -> impl IntoResponse + use<B> {
    let headers = [
        (CONTENT_TYPE, media_type),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        // A newer daemon must not be driven by an older page.
        (CACHE_CONTROL, "no-cache"),
    ];
    (headers, [(CONTENT_SECURITY_POLICY, format!("{POLICY}; {PAGE_POLICY}"))], body)
}
