//! The page's files, which are part of the binary.

pub struct Asset {
    /// Within `assets/`, and at most one folder deep.
    pub path: &'static str,
    pub text: &'static str,
}

macro_rules! assets {
    ($($path:literal,)*) => {
        &[$(Asset { path: $path, text: include_str!(concat!("assets/", $path)) }),*]
    };
}

/// Style sheets apply in this order.
pub const ASSETS: &[Asset] = assets![
    "icon.svg",
    "styles/base.css",
    "styles/parts.css",
    "styles/charts.css",
    "styles/views.css",
    "main.js",
    "core/dom.js",
    "core/live.js",
    "core/monitor.js",
    "core/report.js",
    "core/routes.js",
    "core/service.js",
    "core/text.js",
    "parts/archive.js",
    "parts/curve.js",
    "parts/evidence.js",
    "parts/heatmap.js",
    "parts/hints.js",
    "parts/layout.js",
    "parts/naming.js",
    "parts/notices.js",
    "parts/partition.js",
    "parts/shell.js",
    "parts/suggest.js",
    "parts/terms.js",
    "parts/token.js",
    "parts/upload.js",
    "views/compare.js",
    "views/complete.js",
    "views/cross.js",
    "views/entity.js",
    "views/experiments.js",
    "views/feature.js",
    "views/features.js",
    "views/kinds.js",
    "views/models.js",
    "views/overview.js",
    "views/review.js",
];

impl Asset {
    pub fn is_module(&self) -> bool {
        self.path.ends_with(".js")
    }

    pub fn media_type(&self) -> &'static str {
        match self.path.rsplit('.').next() {
            Some("js") => "text/javascript;charset=utf-8",
            Some("css") => "text/css;charset=utf-8",
            _ => "image/svg+xml",
        }
    }
}

/// The document, with `head` before its assets, and each of those at the address given for it.
pub fn page(head: &str, address: impl Fn(&Asset) -> String) -> String {
    let tag = |asset: &Asset| {
        let address = address(asset);
        match asset.path {
            "main.js" => format!("<script type=\"module\" src=\"{address}\"></script>\n"),
            "icon.svg" => format!("<link rel=\"icon\" href=\"{address}\">\n"),
            _ if asset.is_module() => String::new(),
            _ => format!("<link rel=\"stylesheet\" href=\"{address}\">\n"),
        }
    };
    let tags: String = ASSETS.iter().map(tag).collect();
    include_str!("index.html").replace("<!--assets-->", &format!("{head}{tags}"))
}
