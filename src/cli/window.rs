//! The window. Its event loop runs on the main thread, as some systems demand, and is made when it is first needed.

use crate::canvas::{Point, Size};
use crate::render::Frame;
use crate::script::live::{Button, Input, KEY_NAMES, Screen};
use std::collections::HashMap;
use std::error::Error;
use std::num::NonZeroU32;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop, EventLoopProxy};
use winit::keyboard::{Key, NamedKey, PhysicalKey};
use winit::window::{Window, WindowId};

enum Request {
    Open(Size, Sender<Result<(), String>>),
    Present(Frame),
    Close,
    Quit,
}

/// The script thread's end.
pub struct Remote {
    line: Line,
    inputs: Receiver<Input>,
}

#[derive(Clone)]
struct Line {
    requests: Sender<Request>,
    waker: Arc<OnceLock<EventLoopProxy<()>>>,
}

/// The main thread's end.
pub struct Server {
    title: String,
    requests: Receiver<Request>,
    inputs: Sender<Input>,
    waker: Arc<OnceLock<EventLoopProxy<()>>>,
}

/// Whether it is worth trying to open a window.
pub fn has_screen() -> bool {
    let is_set = |name: &str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    !is_set("SIMRUN_NO_WINDOW")
        && (cfg!(any(windows, target_os = "macos")) || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY"))
}

pub fn connect(title: String) -> (Remote, Lease, Server) {
    let ((ask, requests), (tell, inputs), waker) = (channel(), channel(), Arc::default());
    let line = Line { requests: ask, waker: Arc::clone(&waker) };
    (Remote { line: line.clone(), inputs }, Lease(line), Server { title, requests, inputs: tell, waker })
}

impl Line {
    /// If the other end is gone, [`Screen::next_input`] says so.
    fn ask(&self, request: Request) {
        self.requests.send(request).ok();
        self.waker.get().map(|waker| waker.send_event(()));
    }
}

/// Ends the event loop when it is dropped.
pub struct Lease(Line);

impl Drop for Lease {
    fn drop(&mut self) {
        self.0.ask(Request::Quit);
    }
}

impl Screen for Remote {
    fn open(&self, size: Size) -> Result<(), String> {
        self.inputs.try_iter().for_each(drop);
        let (reply, answer) = channel();
        self.line.ask(Request::Open(size, reply));
        answer
            .recv()
            .unwrap_or(Err("the screen's libraries cannot be loaded".into()))
            .map_err(|reason| format!("cannot open a window: {reason}"))
    }

    fn present(&self, frame: Frame) {
        self.line.ask(Request::Present(frame));
    }

    fn next_input(&self, patience: Duration) -> Option<Input> {
        match self.inputs.recv_timeout(patience) {
            Err(std::sync::mpsc::RecvTimeoutError::Disconnected) => Some(Input::Closed),
            received => received.ok(),
        }
    }

    fn close(&self) {
        self.line.ask(Request::Close);
    }
}

impl Server {
    /// Returns when the [`Lease`] is dropped, or the screen fails.
    pub fn serve(self) {
        let Ok(Request::Open(size, reply)) = self.requests.recv() else { return };
        let mut app = App { server: self, first: Some(Request::Open(size, reply.clone())), pane: None };
        // The keyboard's library is loaded late, and its absence is a panic.
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let event_loop = EventLoop::new()?;
            app.server.waker.set(event_loop.create_proxy()).ok();
            event_loop.run_app(&mut app)
        }));
        let reason = match outcome {
            Ok(Ok(())) => return,
            // Such errors start with a place in the library's source.
            Ok(Err(error)) => error
                .to_string()
                .split_once(".rs:")
                .and_then(|(_, rest)| Some(rest.split_once(": ")?.1.into()))
                .unwrap_or(error.to_string()),
            Err(_) => "a library of the screen is missing, such as libxkbcommon-x11".into(),
        };
        reply.send(Err(reason)).ok();
    }
}

struct App {
    server: Server,
    first: Option<Request>,
    pane: Option<Pane>,
}

struct Pane {
    surface: softbuffer::Surface<Rc<Window>, Rc<Window>>,
    window: Rc<Window>,
    frame: Option<Frame>,
    /// The name that each key had when it went down, which Shift may have changed since.
    held: HashMap<PhysicalKey, String>,
    has_control: bool,
}

impl ApplicationHandler for App {
    fn resumed(&mut self, _: &ActiveEventLoop) {}

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        loop {
            match self.first.take().map_or_else(|| self.server.requests.try_recv(), Ok) {
                Ok(Request::Open(size, reply)) => {
                    let opened = Pane::open(event_loop, &self.server.title, size).map(|pane| {
                        self.server.inputs.send(Input::Resized(pane.size())).ok();
                        self.pane = Some(pane);
                    });
                    reply.send(opened.map_err(|error| error.to_string())).ok();
                }
                Ok(Request::Present(frame)) => {
                    if let Some(pane) = &mut self.pane {
                        pane.frame = Some(frame);
                        pane.window.request_redraw();
                    }
                }
                Ok(Request::Close) => self.pane = None,
                Ok(Request::Quit) | Err(TryRecvError::Disconnected) => return event_loop.exit(),
                Err(TryRecvError::Empty) => return,
            }
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        let Some(pane) = self.pane.as_mut().filter(|pane| pane.window.id() == id) else { return };
        if let Some(input) = pane.translate(event) {
            self.pane.take_if(|_| matches!(input, Input::Closed));
            self.server.inputs.send(input).ok();
        }
    }
}

impl Pane {
    fn open(event_loop: &ActiveEventLoop, title: &str, size: Size) -> Result<Self, Box<dyn Error>> {
        let (width, height) = (size.width as f64, size.height as f64);
        let room = event_loop.primary_monitor().map(|monitor| monitor.size().to_logical::<f64>(monitor.scale_factor()));
        let fit = room
            .map(|room| (room.width / width).min(room.height / height))
            .filter(|fit| (0.01..1.0).contains(fit))
            .map_or(1.0, |fit| 0.9 * fit);
        let attributes =
            Window::default_attributes().with_title(title).with_inner_size(LogicalSize::new(width * fit, height * fit));
        let window = Rc::new(event_loop.create_window(attributes)?);
        let surface = softbuffer::Surface::new(&softbuffer::Context::new(window.clone())?, window.clone())?;
        Ok(Self { surface, window, frame: None, held: HashMap::new(), has_control: false })
    }

    fn size(&self) -> Size {
        let size = self.window.inner_size();
        Size { width: size.width.max(1) as usize, height: size.height.max(1) as usize }
    }

    /// The top left corner and the size of the frame within the window.
    fn placement(&self) -> [Point; 2] {
        let sides = |size: Size| Point::new(size.width as f64, size.height as f64);
        let (window, frame) = (sides(self.size()), sides(self.frame.as_ref().map_or(self.size(), Frame::size)));
        let shown = (frame * window.component_div(&frame).min()).map(|side| side.round().max(1.0));
        [((window - shown) / 2.0).map(f64::floor), shown]
    }

    fn translate(&mut self, event: WindowEvent) -> Option<Input> {
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => Some(Input::Closed),
            WindowEvent::Resized(_) => Some(Input::Resized(self.size())),
            WindowEvent::RedrawRequested => self.redraw().err().map(|_| Input::Closed),
            WindowEvent::ModifiersChanged(modifiers) => {
                self.has_control = modifiers.state().control_key();
                None
            }
            // A key that is already down when the window gets the focus was meant for another.
            WindowEvent::KeyboardInput { event, is_synthetic, .. } if !(is_synthetic && event.state.is_pressed()) => {
                self.key(event)
            }
            WindowEvent::CursorMoved { position, .. } => {
                let [corner, size] = self.placement();
                Some(Input::Pointer((Point::new(position.x, position.y) - corner).component_div(&size)))
            }
            WindowEvent::MouseInput { state, button, .. } => Some(Input::Button {
                button: if button == MouseButton::Left { Button::Left } else { Button::Other },
                is_down: state.is_pressed(),
            }),
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, lines), .. } => {
                Some(Input::Wheel(lines.into()))
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(pixels), .. } => {
                Some(Input::Wheel(pixels.y / 40.0))
            }
            _ => None,
        }
    }

    fn key(&mut self, event: KeyEvent) -> Option<Input> {
        let name = match &event.logical_key {
            _ if !event.state.is_pressed() => self.held.remove(&event.physical_key)?,
            Key::Named(NamedKey::Escape) => return Some(Input::Closed),
            Key::Named(key) => Some(format!("{key:?}").to_lowercase().replace("arrow", ""))
                .filter(|name| KEY_NAMES.contains(&name.as_str()))?,
            Key::Character(text) => text.to_lowercase(),
            _ => return None,
        };
        if event.state.is_pressed() {
            self.held.entry(event.physical_key).or_insert(name.clone());
        }
        Some(Input::Key {
            name,
            is_down: event.state.is_pressed(),
            is_repeat: event.repeat,
            with_control: self.has_control,
        })
    }

    /// What is transparent shows a chequerboard.
    fn redraw(&mut self) -> Result<(), softbuffer::SoftBufferError> {
        const BORDER: u32 = 0x1c_1f26;
        let (window, [corner, shown]) = (self.size(), self.placement().map(|point| point.map(|at| at as usize)));
        let [width, height] =
            [window.width, window.height].map(|side| NonZeroU32::new(side as u32).unwrap_or(NonZeroU32::MIN));
        self.surface.resize(width, height)?;
        let mut buffer = self.surface.buffer_mut()?;
        buffer.fill(BORDER);
        if let Some(frame) = &self.frame {
            let size = frame.size();
            let columns: Vec<usize> = (0..shown.x).map(|x| x * size.width / shown.x).collect();
            for (y, row) in buffer.chunks_mut(window.width).skip(corner.y).take(shown.y).enumerate() {
                let source = &frame.pixels()[y * size.height / shown.y * size.width..];
                for (x, (out, &column)) in row.iter_mut().skip(corner.x).zip(&columns).enumerate() {
                    let [r, g, b, alpha] = source[column].map(u32::from);
                    let behind = if (x / 8 + y / 8) % 2 == 0 { 200 } else { 160 };
                    let [r, g, b] = if alpha == 255 {
                        [r, g, b]
                    } else {
                        [r, g, b].map(|level| (level * alpha + behind * (255 - alpha)) / 255)
                    };
                    *out = r << 16 | g << 8 | b;
                }
            }
        }
        buffer.present()
    }
}
