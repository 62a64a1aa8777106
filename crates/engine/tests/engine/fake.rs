//! A backend whose apps are trees in memory. It logs every action and stroke that reaches it.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use deskhand_core::*;
use parking_lot::Mutex;

pub type Reaction = Box<dyn FnMut(&mut World) + Send>;

#[derive(Default)]
pub struct World {
    /// Front to back.
    pub windows: Vec<(Window, Node)>,
    /// The shade of a pixel; white without.
    pub paint: Option<fn(u32, u32) -> u8>,
    pub popup: Option<(WindowId, Rect)>,
    pub log: Vec<String>,
    pub toolkit: Toolkit,
    pub private: bool,
    pub mac: bool,
    /// Text cannot go as keys.
    pub input_method: bool,
    pub frozen: Option<u32>,
    pub lost: bool,
    pub locked: bool,
    pub user_active: bool,
    /// Apps take values, but keep their old ones.
    pub stubborn: bool,
    pub answer: Option<Answer>,
    pub clipboard: (Option<String>, Option<u32>),
    pub selection: Range<usize>,
    /// Real input is refused with this code after so many more strokes.
    pub interruption: Option<(usize, Code)>,
    /// What happens once a line that starts so is logged.
    pub reactions: Vec<(String, Reaction)>,
    pub open_channels: usize,
    /// Of every app. Each read adds one.
    pub sleeps: u64,
    pub awake: bool,
    pub painted: Option<Instant>,
}

impl World {
    pub fn node(&mut self, key: &str) -> &mut Node {
        self.find(&NodeId::new(key.to_owned())).unwrap()
    }

    fn find(&mut self, id: &NodeId) -> Option<&mut Node> {
        fn within<'a>(node: &'a mut Node, id: &NodeId) -> Option<&'a mut Node> {
            if node.id == *id { Some(node) } else { node.children.iter_mut().find_map(|child| within(child, id)) }
        }
        self.windows.iter_mut().find_map(|(_, root)| within(root, id))
    }

    fn record(&mut self, line: String) {
        let mut reactions = std::mem::take(&mut self.reactions);
        reactions.iter_mut().filter(|(start, _)| line.starts_with(start)).for_each(|(_, react)| react(self));
        self.reactions = reactions;
        self.log.push(line);
    }

    fn answering(&self, window: &Window) -> Result<()> {
        if self.frozen == Some(window.pid) {
            Err(Code::AppNotResponding.because(format!("{} is frozen", window.app)))
        } else {
            Ok(())
        }
    }
}

#[derive(Clone, Default)]
pub struct Fake(pub Arc<Mutex<World>>);

impl Fake {
    pub fn backend(&self) -> Backend {
        let capabilities =
            Capabilities { accessibility: true, background_input: true, real_input: true, ..Default::default() };
        let platform = if self.0.lock().mac { Platform::MacOs } else { Platform::X11 };
        let desktop =
            Desktop { platform, id: "fake".into(), private: self.0.lock().private, capabilities, notice: None };
        let it = Arc::new(self.clone());
        Backend {
            desktop,
            windows: it.clone(),
            tree: it.clone(),
            input: it.clone(),
            capture: it.clone(),
            clipboard: it.clone(),
            host: it,
        }
    }

    fn channel(&self, kind: &'static str) -> Result<Box<dyn Channel>> {
        self.0.lock().open_channels += 1;
        Ok(Box::new(Strokes(self.clone(), kind)))
    }
}

impl Windows for Fake {
    fn list(&self, _: Deadline) -> Result<Vec<Window>> {
        let world = self.0.lock();
        if world.lost {
            Err(Code::NoDesktop.because("it ended"))
        } else {
            Ok(world.windows.iter().map(|(window, _)| window.clone()).collect())
        }
    }

    fn popups(&self, window: &Window, _: Deadline) -> Result<Vec<Rect>> {
        Ok(self.0.lock().popup.iter().filter(|(owner, _)| *owner == window.id).map(|(_, area)| *area).collect())
    }

    fn displays(&self, _: Deadline) -> Result<Vec<Display>> {
        Ok(vec![Display { name: "screen".into(), bounds: Rect::new(0, 0, 960, 540), scale: 1.0, primary: true }])
    }

    fn perform(&self, window: &Window, action: WindowAction, _: Deadline) -> Result<()> {
        let mut world = self.0.lock();
        if action == WindowAction::Raise {
            world.windows.iter_mut().for_each(|(other, _)| other.focused = other.id == window.id);
        }
        world.record(format!("{action:?} {}", window.title));
        Ok(())
    }

    fn sync(&self, window: &Window, _: Deadline) -> Result<bool> {
        self.0.lock().answering(window).map(|()| true)
    }

    fn pointer(&self, _: Deadline) -> Result<Point> {
        Ok(Point::new(900, 500))
    }
}

fn as_read(node: &Node, read: &Read, depth: usize) -> Node {
    let kept = node.children.iter().filter(|child| depth > 0 && (read.hidden || !child.is(States::OFFSCREEN)));
    let value: Option<String> = node.value.as_ref().map(|value| value.chars().take(read.max_text).collect());
    Node {
        children: kept.map(|child| as_read(child, read, depth - 1)).collect(),
        value_rest: node.value.as_ref().map_or(0, |value| value.chars().count().saturating_sub(read.max_text)),
        bounds: node.bounds.filter(|_| read.details),
        value,
        ..node.clone()
    }
}

impl Tree for Fake {
    fn read(&self, window: &Window, read: &Read, _: Deadline) -> Result<Node> {
        let mut world = self.0.lock();
        world.answering(window)?;
        world.sleeps += 1;
        let root = world.windows.iter().find(|(other, _)| other.id == window.id).map(|(_, root)| root.id.clone());
        let node = read.root.clone().or(root).and_then(|id| world.find(&id));
        node.map(|node| as_read(node, read, read.depth)).ok_or_else(|| Code::StaleRef.because("it is gone"))
    }

    fn act(&self, window: &Window, element: &NodeId, action: &Semantic, _: Deadline) -> Result<()> {
        let world = &mut *self.0.lock();
        world.answering(window)?;
        let stubborn = world.stubborn;
        let node = world.find(element).ok_or_else(|| Code::StaleRef.because("it is gone"))?;
        match action {
            Semantic::ScrollIntoView => return Err(Code::Unsupported.because("it cannot scroll")),
            _ if stubborn => {}
            Semantic::Perform(_) if node.role == Role::Checkbox => node.states.toggle(States::CHECKED),
            Semantic::SetText(text) => node.value = Some(text.clone()),
            Semantic::InsertText(text) => node.value.get_or_insert_default().push_str(text),
            Semantic::SetNumber(number) => node.value = Some(number.min(100.0).to_string()),
            Semantic::Focus => node.states.insert(States::FOCUSED),
            Semantic::SelectText(range) => world.selection = range.clone(),
            _ => {}
        }
        world.record(format!("{} {action:?}", element.handle::<String>().unwrap()));
        Ok(())
    }

    fn selection(&self, _: &Window, _: &NodeId, _: Deadline) -> Result<Range<usize>> {
        Ok(self.0.lock().selection.clone())
    }

    fn watch(&self, _: &Window, _: Deadline) {}

    fn facts(&self, _: &Window, _: Deadline) -> Facts {
        Facts { toolkit: self.0.lock().toolkit, ..Facts::default() }
    }
}

struct Strokes(Fake, &'static str);

impl Channel for Strokes {
    fn send(&mut self, stroke: &Stroke, _: Deadline) -> Result<()> {
        let mut world = self.0.0.lock();
        match &mut world.interruption {
            Some((0, code)) => return Err(code.because("the person stepped in")),
            Some((left, _)) => *left -= 1,
            None => {}
        }
        let line = match stroke {
            Stroke::Text(text) if text.is_empty() => return Ok(()),
            Stroke::Text(text) => format!("text {text}"),
            Stroke::Move(point) => format!("move {},{}", point.x, point.y),
            Stroke::Button { button, down, .. } => format!("{}{button:?}", if *down { '+' } else { '-' }),
            Stroke::Key { key, down } => format!("{}{key}", if *down { '+' } else { '-' }),
            Stroke::Wheel { dx, dy } => format!("wheel {dx},{dy}"),
        };
        world.record(format!("{} {line}", self.1));
        Ok(())
    }

    fn finish(self: Box<Self>, _: Deadline) -> Result<()> {
        Ok(())
    }
}

impl Drop for Strokes {
    fn drop(&mut self) {
        self.0.0.lock().open_channels -= 1;
    }
}

impl Input for Fake {
    fn background(&self, _: &Window, _: Deadline) -> Result<Box<dyn Channel>> {
        self.channel("sent")
    }

    fn takeover(&self, _: Option<&Window>, _: bool, _: Deadline) -> Result<Box<dyn Channel>> {
        self.channel("real")
    }

    fn can_type(&self, _: &str, _: Deadline) -> bool {
        !self.0.lock().input_method
    }

    fn user_idle(&self) -> Option<Duration> {
        Some(Duration::from_secs(if self.0.lock().user_active { 0 } else { 60 }))
    }
}

impl Capture for Fake {
    fn window(&self, window: &Window, deadline: Deadline) -> Result<Image> {
        Ok(Image { from_screen: false, ..self.screen(window.bounds, deadline)? })
    }

    fn last_paint(&self, _: &Window, _: Deadline) -> Option<Instant> {
        self.0.lock().painted
    }

    fn screen(&self, area: Rect, _: Deadline) -> Result<Image> {
        let (width, height) = (area.width as u32, area.height as u32);
        let rgb = match self.0.lock().paint {
            Some(paint) => (0..width * height).flat_map(|at| [paint(at % width, at / width); 3]).collect(),
            None => vec![255; (3 * width * height) as usize],
        };
        Ok(Image { width, height, rgb, area, from_screen: true })
    }
}

struct Borrowed(Fake);

impl Loan for Borrowed {
    fn fetched(&self, _: Deadline) -> Option<bool> {
        Some(true)
    }
}

impl Drop for Borrowed {
    fn drop(&mut self) {
        self.0.0.lock().record("clipboard back".into());
    }
}

impl Clipboard for Fake {
    fn read(&self, _: Deadline) -> Result<Option<String>> {
        Ok(self.0.lock().clipboard.0.clone())
    }

    fn owner(&self) -> Option<u32> {
        self.0.lock().clipboard.1
    }

    fn write(&self, text: &str, _: Deadline) -> Result<()> {
        let mut world = self.0.lock();
        world.clipboard = (Some(text.into()), None);
        world.record("copied".into());
        Ok(())
    }

    fn borrow(&self, formats: &[ClipboardFormat], _: Deadline) -> Result<Box<dyn Loan>> {
        self.0.lock().record(format!("offer {formats:?}"));
        Ok(Box::new(Borrowed(self.clone())))
    }
}

impl Host for Fake {
    fn apps(&self, _: Deadline) -> Result<Vec<App>> {
        let app = |id: &str, name: &str| App {
            id: id.into(),
            name: name.into(),
            path: format!("/bin/{}", name.to_lowercase()),
            aliases: Vec::new(),
        };
        Ok(vec![
            app("org.example.editor", "Editor"),
            app("org.example.mail", "Mail"),
            app("org.keepassxc.KeePassXC", "KeePassXC"),
        ])
    }

    fn program(&self, _: &str) -> Option<App> {
        None
    }

    fn default_app(&self, _: &str, deadline: Deadline) -> Result<App> {
        Ok(self.apps(deadline)?.remove(1))
    }

    fn launch(&self, launch: &Launch, _: Deadline) -> Result<Option<u32>> {
        self.0.lock().record(format!("launch {}", launch.app.name));
        Ok(None)
    }

    fn activity(&self, _: u32) -> Option<Activity> {
        let world = self.0.lock();
        Some(Activity { sleeps: world.sleeps, asleep: !world.awake })
    }

    fn reveal(&self, path: &str, _: Deadline) -> Result<()> {
        self.0.lock().record(format!("reveal {path}"));
        Ok(())
    }

    fn locked(&self) -> bool {
        self.0.lock().locked
    }

    fn ask(&self, _: &str, _: Deadline) -> Answer {
        self.0.lock().answer.unwrap_or(Answer::NoUi)
    }

    fn checks(&self, _: Deadline) -> Vec<Check> {
        Vec::new()
    }
}
