//! The messages between a page and its `Engine`. `web/src/engine/protocol.ts` has the same types for TypeScript.

use super::scene::Scene;
use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Start {
    pub scene: Scene,
    /// The values to which the user has moved sliders, by the parameter's name.
    pub sliders: Vec<(String, f64)>,
    /// The pixels that the page has for the picture.
    pub width: u32,
    pub height: u32,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Request {
    Key {
        name: String,
        is_down: bool,
        is_repeat: bool,
        with_control: bool,
    },
    /// The pointer's position, in fractions of the picture's width and height.
    Pointer {
        x: f64,
        y: f64,
    },
    Button {
        is_left: bool,
        is_down: bool,
    },
    Wheel {
        notches: f64,
    },
    Resize {
        width: u32,
        height: u32,
    },
    Pause {
        is_paused: bool,
    },
    Step,
    /// Ends the `interaction` that is playing, so that the script goes on.
    Continue,
    Slide {
        name: String,
        value: f64,
    },
    /// Runs a line from the prompt.
    Evaluate {
        code: String,
    },
    SavePicture,
    SaveTraces,
    /// Starts a GIF, or ends it and hands it over.
    RecordFilm {
        is_recording: bool,
    },
    /// Hands over a file that the script has written.
    SaveFile {
        path: String,
    },
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Event<'a> {
    /// Comes with the picture's bytes: red, green, blue and straight alpha.
    Frame {
        width: u32,
        height: u32,
    },
    Print {
        text: &'a str,
    },
    Warning {
        text: &'a str,
    },
    Error {
        text: &'a str,
    },
    Status(&'a Status),
    /// Comes with the bytes of a file for the user to save.
    File {
        name: &'a str,
    },
    /// The user has pressed the key that restarts the scene.
    Restart,
}

#[derive(Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    /// The number of frames shown so far.
    pub frames: u64,
    pub time: f64,
    pub is_paused: bool,
    /// Whether the script has run to its end.
    pub has_ended: bool,
    /// Whether statements wait behind the `interaction` that is playing.
    pub can_continue: bool,
    pub has_traces: bool,
    pub is_recording: bool,
    pub sliders: Vec<Slider>,
    /// The keys that the script has asked about, for which a touch screen shows buttons.
    pub keys: Vec<String>,
    /// The files that the script has written.
    pub written: Vec<String>,
}

#[derive(PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Slider {
    pub name: String,
    pub value: f64,
    pub min: f64,
    pub max: f64,
    pub is_whole: bool,
    /// Whether the script reads it in its frames. If not, a new value takes effect only by a restart.
    pub is_live: bool,
}
