//! `Scene`: a script with its files and options, as a page, a link and the playground's saved work hold it.
//!
//! This is a stored format, which docs/browser.md describes. Whatever a release has written must open in every later one.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Scene {
    pub version: u32,
    /// The script's file name, as error messages give it.
    pub name: String,
    pub script: String,
    #[serde(default)]
    pub files: Vec<SceneFile>,
    /// The name and the unparsed value of each `--set`.
    #[serde(default)]
    pub set: Vec<(String, String)>,
    /// The seed in decimal digits, since JavaScript would round a number of 64 bits.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seed: Option<String>,
    /// The width and the height of `--size`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub size: Option<[u32; 2]>,
}

#[derive(Serialize, Deserialize)]
pub struct SceneFile {
    /// The path from the script's folder, with `/` between its parts.
    pub path: String,
    /// The file's bytes in Base64.
    data: String,
}

impl Scene {
    pub const VERSION: u32 = 1;
}

impl SceneFile {
    pub fn new(path: String, bytes: &[u8]) -> Self {
        Self { path, data: BASE64_STANDARD.encode(bytes) }
    }

    pub fn bytes(&self) -> Result<Vec<u8>, String> {
        BASE64_STANDARD
            .decode(&self.data)
            .map_err(|error| format!("the scene's file {} is damaged: {error}", self.path))
    }
}
