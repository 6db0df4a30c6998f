//! The window. `connect` returns a `WindowClient`, which is the script thread's `Screen`, and a `WindowServer` for the
//! main thread, where some systems require the event loop to run. That loop is created only when a window is first
//! opened.

use super::signals;
use crate::canvas::{PixelPoint, Size};
use crate::render::Frame;
use crate::script::live::{Button, InputEvent, KEY_NAMES, Screen};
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

/// The script thread's side of the connection.
pub struct WindowClient {
    sender: RequestSender,
    inputs: Receiver<InputEvent>,
}

#[derive(Clone)]
struct RequestSender {
    requests: Sender<Request>,
    waker: Arc<OnceLock<EventLoopProxy<()>>>,
}

/// The main thread's side of the connection.
pub struct WindowServer {
    title: String,
    requests: Receiver<Request>,
    inputs: Sender<InputEvent>,
    waker: Arc<OnceLock<EventLoopProxy<()>>>,
}

/// Whether it is worth trying to open a window.
pub fn has_screen() -> bool {
    let is_set = |name: &str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    !is_set("SIMRUN_NO_WINDOW")
        && (cfg!(any(windows, target_os = "macos")) || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY"))
}

pub fn connect(title: String) -> (WindowClient, QuitGuard, WindowServer) {
    let ((request_sender, requests), (input_sender, inputs), waker) = (channel(), channel(), Arc::default());
    let sender = RequestSender { requests: request_sender, waker: Arc::clone(&waker) };
    (
        WindowClient { sender: sender.clone(), inputs },
        QuitGuard(sender),
        WindowServer { title, requests, inputs: input_sender, waker },
    )
}

impl RequestSender {
    /// A failure is ignored here, because [`Screen::next_input`] reports that the server is gone.
    fn send(&self, request: Request) {
        self.requests.send(request).ok();
        self.waker.get().map(|waker| waker.send_event(()));
    }
}

/// Ends the event loop when it is dropped.
pub struct QuitGuard(RequestSender);

impl Drop for QuitGuard {
    fn drop(&mut self) {
        self.0.send(Request::Quit);
    }
}

impl Screen for WindowClient {
    fn open(&self, size: Size) -> Result<(), String> {
        self.inputs.try_iter().for_each(drop);
        let (reply, answer) = channel();
        self.sender.send(Request::Open(size, reply));
        answer
            .recv()
            .unwrap_or(Err("the screen's libraries cannot be loaded".into()))
            .map_err(|reason| format!("cannot open a window: {reason}"))
    }

    fn present(&self, frame: Frame) {
        self.sender.send(Request::Present(frame));
    }

    fn next_input(&self, timeout: Duration) -> Option<InputEvent> {
        match self.inputs.recv_timeout(timeout) {
            Err(std::sync::mpsc::RecvTimeoutError::Disconnected) => Some(InputEvent::Closed),
            received => received.ok(),
        }
    }

    fn close(&self) {
        self.sender.send(Request::Close);
    }
}

impl WindowServer {
    /// Runs the event loop. Returns when the [`QuitGuard`] is dropped, or the screen fails.
    pub fn serve(self) {
        let Ok(Request::Open(size, reply)) = self.requests.recv() else { return };
        let mut app = App { server: self, first: Some(Request::Open(size, reply.clone())), open_window: None };
        // winit loads the keyboard library at run time, and panics if it is missing.
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let event_loop = EventLoop::new()?;
            app.server.waker.set(event_loop.create_proxy()).ok();
            event_loop.run_app(&mut app)
        }));
        let reason = match outcome {
            Ok(Ok(())) => return,
            // These errors start with a location in the library's source, which is of no use to the user.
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
    server: WindowServer,
    first: Option<Request>,
    open_window: Option<OpenWindow>,
}

struct OpenWindow {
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
                    let opened = OpenWindow::open(event_loop, &self.server.title, size).map(|open_window| {
                        self.server.inputs.send(InputEvent::Resized(open_window.size())).ok();
                        self.open_window = Some(open_window);
                    });
                    reply.send(opened.map_err(|error| error.to_string())).ok();
                }
                Ok(Request::Present(frame)) => {
                    if let Some(open_window) = &mut self.open_window {
                        open_window.frame = Some(frame);
                        open_window.window.request_redraw();
                    }
                }
                Ok(Request::Close) => self.open_window = None,
                Ok(Request::Quit) | Err(TryRecvError::Disconnected) => return event_loop.exit(),
                Err(TryRecvError::Empty) => return,
            }
        }
    }

    /// Quit on macOS ends the process as soon as this returns. So it waits for the watchdog, which closes the outputs
    /// and then ends the process itself.
    fn exiting(&mut self, event_loop: &ActiveEventLoop) {
        if !event_loop.exiting() {
            signals::terminate();
            loop {
                std::thread::park();
            }
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        let Some(open_window) = self.open_window.as_mut().filter(|open_window| open_window.window.id() == id) else {
            return;
        };
        if let Some(input) = open_window.translate(event) {
            self.open_window.take_if(|_| matches!(input, InputEvent::Closed));
            self.server.inputs.send(input).ok();
        }
    }
}

impl OpenWindow {
    fn open(event_loop: &ActiveEventLoop, title: &str, size: Size) -> Result<Self, Box<dyn Error>> {
        let (width, height) = (size.width as f64, size.height as f64);
        let monitor_size =
            event_loop.primary_monitor().map(|monitor| monitor.size().to_logical::<f64>(monitor.scale_factor()));
        let fit = monitor_size
            .map(|monitor_size| (monitor_size.width / width).min(monitor_size.height / height))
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
    fn placement(&self) -> [PixelPoint; 2] {
        let sides = |size: Size| PixelPoint::new(size.width as f64, size.height as f64);
        let (window, frame) = (sides(self.size()), sides(self.frame.as_ref().map_or(self.size(), Frame::size)));
        let shown = (frame * window.component_div(&frame).min()).map(|side| side.round().max(1.0));
        [((window - shown) / 2.0).map(f64::floor), shown]
    }

    fn translate(&mut self, event: WindowEvent) -> Option<InputEvent> {
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => Some(InputEvent::Closed),
            WindowEvent::Resized(_) => Some(InputEvent::Resized(self.size())),
            WindowEvent::RedrawRequested => self.redraw().err().map(|_| InputEvent::Closed),
            WindowEvent::ModifiersChanged(modifiers) => {
                self.has_control = modifiers.state().control_key();
                None
            }
            // A key that is already down when the window gets the focus was meant for another window.
            WindowEvent::KeyboardInput { event, is_synthetic, .. } if !(is_synthetic && event.state.is_pressed()) => {
                self.key(event)
            }
            WindowEvent::CursorMoved { position, .. } => {
                let [corner, size] = self.placement();
                Some(InputEvent::Pointer((PixelPoint::new(position.x, position.y) - corner).component_div(&size)))
            }
            WindowEvent::MouseInput { state, button, .. } => Some(InputEvent::Button {
                button: if button == MouseButton::Left { Button::Left } else { Button::Other },
                is_down: state.is_pressed(),
            }),
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, lines), .. } => {
                Some(InputEvent::Wheel(lines.into()))
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(pixels), .. } => {
                Some(InputEvent::Wheel(pixels.y / 40.0))
            }
            _ => None,
        }
    }

    fn key(&mut self, event: KeyEvent) -> Option<InputEvent> {
        let name = match &event.logical_key {
            _ if !event.state.is_pressed() => self.held.remove(&event.physical_key)?,
            Key::Named(NamedKey::Escape) => return Some(InputEvent::Closed),
            Key::Named(key) => Some(format!("{key:?}").to_lowercase().replace("arrow", ""))
                .filter(|name| KEY_NAMES.contains(&name.as_str()))?,
            Key::Character(text) => text.to_lowercase(),
            _ => return None,
        };
        if event.state.is_pressed() {
            self.held.entry(event.physical_key).or_insert(name.clone());
        }
        Some(InputEvent::Key {
            name,
            is_down: event.state.is_pressed(),
            is_repeat: event.repeat,
            with_control: self.has_control,
        })
    }

    /// Scales the frame to the window, over a chequerboard where it is transparent.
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
