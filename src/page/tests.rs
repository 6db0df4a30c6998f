//! Runs a script as a page does, one statement at a time.

use crate::base::memory_files::MemoryFiles;
use crate::canvas::Size;
use crate::render::Frame;
use crate::script::live::{InputEvent, Live, Screen, WindowMode};
use crate::script::{Config, Host, Origin, Runtime, Source};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

struct UnusedScreen;

impl Screen for UnusedScreen {
    fn open(&self, _: Size) -> Result<(), String> {
        Ok(())
    }

    fn present(&self, _: Frame) {
        panic!("a frame was shown");
    }

    fn next_input(&self, _: Duration) -> Option<InputEvent> {
        None
    }

    fn close(&self) {}
}

#[test]
fn a_fit_runs_its_frames_at_once_and_unseen() {
    let live = Rc::new(Live::new(Box::new(UnusedScreen), WindowMode::Page));
    let config = Config { live: Some(live.clone()), ..Config::default() };
    let mut runtime = Runtime::new(config, Host::with_files(Arc::new(MemoryFiles::default())), Default::default());
    live.open_at(&runtime.session, Size { width: 8, height: 8 }).unwrap();
    let script = r#"
        row("data.csv", #{ x: 6 });
        let best = fit(|p| {
            let b = ball(1, #{ mass: 1, speed: [p.v, 0, 0] });
            yes dynamic; run(60); interaction(60);
            [b.position.x - table("data.csv").x[0]]
        }, #{ v: 1 });
        assert_near(best.values.v, 3, 1e-9);"#;
    runtime.start(Source::new(Origin::Typed("test"), script)).unwrap();
    assert!(!runtime.is_suspended() && runtime.session.playback.shown.get() == 0);
}
