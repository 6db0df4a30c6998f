//! Runs scripts on hosts that have no operating system behind them, as a web page would.
//!
//! These tests belong to the build without `cli`: `cargo test --lib --no-default-features script::`.

use super::diagnostic::Failure;
use super::host::Host;
use super::live::{InputEvent, Live, Screen, Step, WindowMode};
use super::runtime::Runtime;
use super::session::Config;
use super::source::{Origin, Source};
use crate::base::files::Files;
use crate::base::memory_files::MemoryFiles;
use crate::canvas::Size;
use crate::render::Frame;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

/// Keeps the frames that it is shown, and hands out the input that a test has queued.
#[derive(Default)]
struct FakeScreen {
    frames: RefCell<Vec<Frame>>,
    input: RefCell<VecDeque<InputEvent>>,
}

impl Screen for Rc<FakeScreen> {
    fn open(&self, _: Size) -> Result<(), String> {
        Ok(())
    }

    fn present(&self, frame: Frame) {
        self.frames.borrow_mut().push(frame);
    }

    fn next_input(&self, timeout: Duration) -> Option<InputEvent> {
        assert_eq!(timeout, Duration::ZERO, "a step that may not wait must not block");
        self.input.borrow_mut().pop_front()
    }

    fn close(&self) {}
}

fn runtime_on(host: Host) -> Runtime {
    Runtime::new(Config::default(), host, Default::default())
}

fn eval(runtime: &mut Runtime, code: &str) -> Result<String, String> {
    match runtime.eval(Source::new(Origin::Typed("test"), code)) {
        Ok(value) => Ok(value.unwrap_or_default()),
        Err(Failure::Error(diagnostic)) => Err(diagnostic.message),
        Err(other) => panic!("{code}: {other:?}"),
    }
}

fn put(files: &MemoryFiles, name: &str, bytes: impl AsRef<[u8]>) {
    files.write(Path::new(name), bytes.as_ref()).unwrap();
}

const TETRAHEDRON: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

const SCENE: &str = r#"
    import "planet" as planet;
    let sky = picture("sky.png");
    assert(sky.dim == [2, 1] && sky.mean.b == 1);
    let rock = mesh("rock.obj", #{ density: 6 });
    assert_near(rock.mass, 1, 1e-9);
    gravity(planet::PULL);
    yes dynamic;
    fps(10);
    let keys = "";
    fn on_key(name) { keys += name; }
    fn F3() { row("fall.csv", #{ speed: round(rock.speed.y) }); }
    interaction;
"#;

#[test]
fn a_host_steps_a_scene_whose_files_are_in_memory() {
    let files = Arc::new(MemoryFiles::default());
    put(&files, "planet.rhai", "export const PULL = 10;");
    put(&files, "rock.obj", TETRAHEDRON);
    let host = Host::with_files(files.clone());
    eval(&mut runtime_on(host.clone()), r#"save(picture(2, 1, "blue"), "sky.png")"#).unwrap();

    let (screen, clock) = (Rc::new(FakeScreen::default()), host.system.clone());
    let live = Live::new(Box::new(screen.clone()), WindowMode::HostDriven);
    let size = Size { width: 64, height: 48 };
    let config = Config { live: Some(Rc::new(live)), size: Some(size), ..Config::default() };
    let mut runtime = Runtime::new(config, host, Default::default());
    let step = |runtime: &mut Runtime| runtime.step(Duration::ZERO).unwrap();
    assert_eq!(step(&mut runtime), Step::Closed);

    // `interaction` returns at once, and runs no frame by itself.
    eval(&mut runtime, SCENE).unwrap();
    assert_eq!(eval(&mut runtime, "frame").unwrap(), "0");
    for frame in 1..=3 {
        assert_eq!(step(&mut runtime), Step::Frame);
        assert_eq!(step(&mut runtime), Step::Idle, "the next frame is not due yet");
        assert_eq!(eval(&mut runtime, "frame").unwrap(), frame.to_string());
        clock.sleep(Duration::from_millis(100));
    }
    assert_eq!(files.read(Path::new("fall.csv")).unwrap(), b"speed\n-1\n-2\n-3\n");
    assert_eq!(screen.frames.borrow().iter().map(Frame::size).collect::<Vec<_>>(), [size; 3]);

    let key = InputEvent::Key { name: "a".into(), is_down: true, is_repeat: false, with_control: false };
    screen.input.borrow_mut().extend([key, InputEvent::Closed]);
    assert_eq!(step(&mut runtime), Step::Closed);
    eval(&mut runtime, r#"assert(keys == "a" && frame == 3)"#).unwrap();
}

#[test]
fn the_buffer_beside_a_gltf_file_comes_from_the_host() {
    let files = Arc::new(MemoryFiles::default());
    let corners = [[0f32, 0., 0.], [1., 0., 0.], [0., 1., 0.], [0., 0., 1.]];
    let points = [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3].map(|corner| corners[corner]);
    let document = r#"{
        "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 12, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 1] }
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": 144 }],
        "buffers": [{ "uri": "the%20points.bin", "byteLength": 144 }]
    }"#;
    put(&files, "models/rock.gltf", document);
    let (mut runtime, code) =
        (runtime_on(Host::with_files(files.clone())), r#"mesh("models/rock.gltf", #{ density: 6 })"#);
    assert!(eval(&mut runtime, code).unwrap_err().contains("not found"));

    let bytes: Vec<u8> = points.as_flattened().iter().flat_map(|x| x.to_le_bytes()).collect();
    put(&files, "models/the points.bin", &bytes[..100]);
    assert!(eval(&mut runtime, code).unwrap_err().contains("expected 144 bytes"));
    put(&files, "models/the points.bin", bytes);
    eval(&mut runtime, &format!("assert_near({code}.mass, 1, 1e-9)")).unwrap();
}

#[test]
fn frames_and_gifs_are_encoded_without_threads() {
    let files = Arc::new(MemoryFiles::default());
    let mut runtime = runtime_on(Host::with_files(files.clone()));
    let code = r#"
        image(4, 3, "red");
        fn F1() {}
        record("shots"); run(2); record("film.gif"); run(4); record(());
        for name in ["shots/frame_00001.png", "film.gif"] { assert(picture(name).dim == [4, 3] && picture(name).min.r == 1); }
    "#;
    eval(&mut runtime, code).unwrap();
    assert_eq!(files.list(Path::new("shots")), ["frame_00000.png", "frame_00001.png"]);
    assert!(eval(&mut runtime, r#"record("film.mp4")"#).unwrap_err().contains("needs the program ffmpeg"));
}

#[test]
fn a_bare_host_says_that_it_has_no_files() {
    let mut runtime = runtime_on(Host::bare());
    for code in [
        r#"import "mine" as mine;"#,
        r#"image("a.png")"#,
        r#"mesh("a.obj")"#,
        r#"files("*.png")"#,
        r#"save(picture(1, 1), "a.png")"#,
        r#"row("a.csv", #{ x: 1 })"#,
        r#"record("frames")"#,
    ] {
        let message = eval(&mut runtime, code).unwrap_err();
        assert!(message.contains("there are no files here"), "{code}: {message}");
    }
    eval(&mut runtime, r#"import "easing" as easing; assert(easing::smooth(0.5) == 0.5);"#).unwrap();
}

#[test]
fn a_bare_host_sleeps_at_once_and_survives_endless_recursion() {
    let host = Host::bare();
    let mut runtime = runtime_on(host.clone());
    eval(&mut runtime, "sleep(60)").unwrap();
    assert!((host.system.now().as_secs_f64() - 60.0).abs() < 1e-6);
    assert!(eval(&mut runtime, "fn f(n) { f(n + 1) } f(0)").unwrap_err().contains("nested too deeply"));
}
