//! The loops that run frames: `run` for a given number, `run_loop` for a film that repeats, `interact` in a window,
//! `step` for one frame at a host's request, `step_page` for one in a web page, and `simulate` to look ahead.

use super::advice::{advise, note_dynamic_volumes};
use super::caller::Caller;
use super::error::{FRAME_MARK, Halt};
use super::frames::{Player, allow_in_f1_only, forbid_in_frame};
use super::live::{Live, POLL_INTERVAL, Step, WindowMode};
use super::playback::{LeadIn, Playback};
use super::session::Session;
use super::suspension::PendingRun;
use super::{Outcome, fail};
use crate::frame;
use crate::output::{Crossfade, Recorder};
use rhai::{EvalAltResult, Position};
use std::time::Duration;

/// Runs `count` frames, or fewer after `stop()`. Returns once the pictures are on disk.
pub fn run(session: &Session, caller: &Caller, count: u64, position: Position) -> Outcome<()> {
    forbid_in_frame(session, "run")?;
    if session.playback.is_in_trial.get() {
        return run_trial(session, caller, count, position);
    }
    if let Some(live) = page_of(session) {
        let is_suspended = count > 0 && suspend(session, Some(count), position);
        return if is_suspended { Ok(()) } else { play_in_page(session, caller, count, position, live) };
    }
    let window = session.config.live.as_deref().filter(|live| live.mode == WindowMode::Always);
    if let Some(live) = window.filter(|live| !live.was_closed()) {
        live.open(session).map_err(fail)?;
    }
    if window.is_none_or(Live::is_open) {
        play(session, caller, count, position, window)?;
    }
    if window.is_some_and(Live::was_closed) { Err(Halt::Finished.into()) } else { Ok(()) }
}

/// Runs `skipped` and then `fade` frames unseen, and `count` frames as `run` does. In what is written, the last `fade`
/// of those dissolve into the last unseen ones.
pub fn run_loop(
    session: &Session,
    caller: &Caller,
    [skipped, fade, count]: [u64; 3],
    position: Position,
) -> Outcome<()> {
    forbid_in_frame(session, "run")?;
    if session.playback.is_in_trial.get() {
        return run_trial(session, caller, skipped.saturating_add(fade).saturating_add(count), position);
    }
    caller.see_only(session.functions.borrow().clone());
    let Playback { shown, crossfade, lead_in, is_stopping, .. } = &session.playback;
    let end = shown.get().saturating_add(count);
    let player = Player { session, caller, end, window: None };
    crossfade.replace(Some(Crossfade::new(end - fade..end)));
    is_stopping.set(false);
    let unseen = (0..skipped).map(|_| LeadIn::Dropped).chain((end - fade..end).map(LeadIn::HeldFor));
    let led_in = unseen.take_while(|_| !is_stopping.get()).try_for_each(|purpose| {
        session.interrupt.check().map_err(|_| Halt::Interrupted)?;
        lead_in.set(Some(purpose));
        session.outputs.traces.lock().begin_frame(shown.get()).map_err(fail)?;
        let outcome = frame::run_frame(&player).map_err(|error| name_frame(session, error, position));
        session.outputs.traces.lock().drop_row();
        outcome
    });
    lead_in.set(None);
    // A page would run the frames of a suspended `run` only after the crossfade is gone.
    let played = led_in.and_then(|()| match page_of(session) {
        _ if is_stopping.take() => Ok(()),
        Some(live) => play_in_page(session, caller, count, position, live),
        None => run(session, caller, count, position),
    });
    crossfade.take();
    played
}

/// Plays in a window until the user leaves it. With no screen, or while recording, runs `count` frames.
pub fn interact(session: &Session, caller: &Caller, count: u64, position: Position) -> Outcome<()> {
    forbid_in_frame(session, "interaction")?;
    if session.playback.is_in_trial.get() {
        return run_trial(session, caller, count, position);
    }
    if let Some(live) = page_of(session) {
        return interact_in_page(session, caller, count, position, live);
    }
    let is_unwanted =
        |live: &Live| session.outputs.is_recording() || (live.mode == WindowMode::Always && live.was_closed());
    let Some(live) = session.config.live.as_deref().filter(|live| !is_unwanted(live)) else {
        return run(session, caller, count, position);
    };
    match live.open(session) {
        Err(reason) if live.mode == WindowMode::Always => return Err(fail(reason)),
        Err(reason) => {
            session.warn_once("window", Position::NONE, || format!("{reason}; running {count} frames without one"));
            return run(session, caller, count, position);
        }
        Ok(()) => session.playback.has_interacted.set(true),
    }
    if live.mode == WindowMode::HostDriven {
        live.set_paused(false);
        session.playback.restart_snapshot.replace(Some(session.sim.borrow().clone()));
        return Ok(());
    }
    let played = play(session, caller, u64::MAX, position, Some(live));
    if live.mode == WindowMode::OnRequest && played.is_ok() {
        live.close(session);
    }
    played
}

/// Runs at most one frame of an interaction that the host drives. An error or `stop()` pauses it.
pub fn step(session: &Session, caller: &Caller, max_wait: Duration) -> Outcome<Step> {
    let Some(live) = session.config.live.as_deref().filter(|live| live.is_open()) else { return Ok(Step::Closed) };
    caller.see_only(session.functions.borrow().clone());
    let player = Player { session, caller, end: 0, window: Some(live) };
    let mut outcome = live.poll(session, max_wait, |name| player.call_on_key(name)).and_then(|step| {
        if step == Step::Frame {
            run_one_frame(&player, Position::NONE)?;
            session.outputs.drain().map_err(fail)?;
        }
        Ok(step)
    });
    if outcome.as_ref().is_err_and(|error| Halt::of(error) == Some(Halt::Restart)) {
        session
            .playback
            .restart_snapshot
            .borrow()
            .iter()
            .for_each(|snapshot| session.sim.borrow_mut().restore(snapshot));
        session.outputs.traces.lock().chart = Default::default();
        outcome = Ok(Step::Idle);
    }
    if session.playback.is_stopping.take() || outcome.is_err() {
        live.set_paused(true);
    }
    outcome
}

fn page_of(session: &Session) -> Option<&Live> {
    session.config.live.as_deref().filter(|live| live.mode == WindowMode::Page)
}

/// Leaves the frames to the page, if the script can wait at this call.
fn suspend(session: &Session, count: Option<u64>, position: Position) -> bool {
    let Playback { suspension_points, pending_run, shown, is_stopping, .. } = &session.playback;
    let can_wait = suspension_points.borrow().iter().flatten().any(|&point| point == position);
    if can_wait {
        let first = shown.get();
        pending_run.set(Some(PendingRun { first, end: count.map(|count| first.saturating_add(count)), position }));
        is_stopping.set(false);
        note_dynamic_volumes(session);
    }
    can_wait
}

fn interact_in_page(session: &Session, caller: &Caller, count: u64, position: Position, live: &Live) -> Outcome<()> {
    let is_at_prompt = session.playback.suspension_points.borrow().is_none();
    if session.outputs.script_recorder.lock().is_some() {
        return run(session, caller, count, position);
    }
    if is_at_prompt {
        live.set_paused(false);
    } else if !suspend(session, None, position) {
        session.warn_once("page", position, || {
            format!(
                "in a page, only an `interaction` that ends a top-level statement hears input; running {count} frames"
            )
        });
        return play_in_page(session, caller, count, position, live);
    }
    Ok(())
}

/// Plays frames without returning to the page between them. Nothing could end a pause meanwhile, so there is none.
fn play_in_page(session: &Session, caller: &Caller, count: u64, position: Position, live: &Live) -> Outcome<()> {
    let was_paused = live.is_paused();
    live.set_paused(false);
    let played = play(session, caller, count, position, Some(live));
    live.set_paused(was_paused);
    played
}

/// Runs at most one frame for a web page, and ends the pending run if that was its last. Without a pending run,
/// `stop()` pauses.
pub fn step_page(session: &Session, caller: &Caller) -> Outcome<Step> {
    let Some(live) = page_of(session) else { return Ok(Step::Closed) };
    caller.see_only(session.functions.borrow().clone());
    let Playback { pending_run, shown, is_stopping, .. } = &session.playback;
    let pending = pending_run.get();
    let end = pending.and_then(|run| run.end);
    let player = Player { session, caller, end: end.unwrap_or(0), window: Some(live) };
    let step = live.poll(session, Duration::ZERO, |name| player.call_on_key(name))?;
    if step == Step::Frame {
        let position = pending.map_or(Position::NONE, |run| run.position);
        run_one_frame(&player, position)?;
        let is_last = Some(shown.get()) == end;
        if is_last || pending.is_some_and(|run| shown.get() == run.first + 1) {
            advise(session, position, is_last);
        }
    }
    if is_stopping.take() || end.is_some_and(|end| shown.get() >= end) {
        match pending_run.take() {
            Some(run) => record_last_frame(&player, run.first).and_then(|()| session.outputs.drain().map_err(fail))?,
            None => live.set_paused(true),
        }
    }
    Ok(step)
}

/// An output that keeps only the last frame must get one even if the run that began at `first` ended early.
fn record_last_frame(player: &Player, first: u64) -> Outcome<()> {
    let last = player.session.playback.shown.get().checked_sub(1).filter(|&last| last >= first);
    let lacks_frame = |recorder: &Recorder| recorder.keeps_last_only() && !recorder.has_pending_frame();
    last.map_or(Ok(()), |last| player.record(last, lacks_frame))
}

fn play(session: &Session, caller: &Caller, count: u64, position: Position, window: Option<&Live>) -> Outcome<()> {
    caller.see_only(session.functions.borrow().clone());
    let first = session.playback.shown.get();
    let end = first.saturating_add(count).min(session.config.frame_limit.unwrap_or(u64::MAX));
    let player = Player { session, caller, end, window };
    let played = frame_loop(&player, count, position);
    record_last_frame(&player, first)?;
    let drained = session.outputs.drain();
    session.host.console.end_progress();
    // An error in writing is reported unless the run already ended with an error of its own.
    let is_planned = matches!(
        played.as_ref().map_err(|error| &**error),
        Ok(()) | Err(EvalAltResult::ErrorTerminated(..) | EvalAltResult::Exit(..))
    );
    if is_planned {
        drained.map_err(fail)?;
    }
    played
}

fn frame_loop(player: &Player, count: u64, position: Position) -> Outcome<()> {
    let session = player.session;
    let Playback { shown, is_stopping, .. } = &session.playback;
    let total = session.config.frame_limit.unwrap_or(shown.get().saturating_add(count));
    is_stopping.set(false);
    note_dynamic_volumes(session);
    let mut done = 0;
    while done < count && !is_stopping.take() {
        session.interrupt.check().map_err(|_| Halt::Interrupted)?;
        if session.has_stale_files() {
            return Err(Halt::Restart.into());
        }
        let step = match player.window {
            None => Step::Frame,
            Some(live) if live.mode == WindowMode::Page => {
                live.await_frame(session);
                Step::Frame
            }
            Some(live) => live.poll(session, POLL_INTERVAL, |name| player.call_on_key(name))?,
        };
        match step {
            Step::Frame => run_one_frame(player, position)?,
            Step::Idle => continue,
            Step::Closed => break,
        }
        done += 1;
        if player.window.is_none() {
            session.host.console.progress(shown.get(), total);
        }
        if done == 1 || done == count {
            advise(session, position, done == count);
        }
    }
    is_stopping.set(false);
    Ok(())
}

fn run_one_frame(player: &Player, position: Position) -> Outcome<()> {
    let (session, shown) = (player.session, &player.session.playback.shown);
    if session.config.frame_limit.is_some_and(|limit| shown.get() >= limit) {
        return Err(Halt::Finished.into());
    }
    session.outputs.traces.lock().begin_frame(shown.get()).map_err(fail)?;
    let outcome = frame::run_frame(player).map_err(|error| name_frame(session, error, position));
    player.window.into_iter().for_each(Live::end_frame);
    outcome.map(|()| shown.set(shown.get() + 1))
}

/// Runs whole frames for the closure of `fit`. They reach no window, page or output, and are not counted.
fn run_trial(session: &Session, caller: &Caller, count: u64, position: Position) -> Outcome<()> {
    caller.see_only(session.functions.borrow().clone());
    let (player, is_stopping) = (Player { session, caller, end: 0, window: None }, &session.playback.is_stopping);
    is_stopping.set(false);
    note_dynamic_volumes(session);
    (0..count).take_while(|_| !is_stopping.get()).try_for_each(|_| {
        session.interrupt.check().map_err(|_| Halt::Interrupted)?;
        frame::run_frame(&player).map_err(|error| name_frame(session, error, position))
    })?;
    is_stopping.set(false);
    advise(session, position, true);
    Ok(())
}

/// Looks ahead by `count` frames, or fewer after `stop()`.
pub fn simulate(session: &Session, caller: &Caller, count: u64, position: Position) -> Outcome<()> {
    allow_in_f1_only(session, "simulate")?;
    caller.see_only(session.functions.borrow().clone());
    let (player, Playback { is_stopping, is_simulating, .. }) =
        (Player { session, caller, end: 0, window: None }, &session.playback);
    let (was_stopping, mouse_grab) = (is_stopping.take(), session.world_mut().mouse_grab.take());
    let was_simulating = is_simulating.replace(true);
    let simulated = (0..count).take_while(|_| !is_stopping.get()).try_for_each(|_| {
        session.interrupt.check().map_err(|_| Halt::Interrupted)?;
        frame::look_ahead(&player).map_err(|error| name_frame(session, error, position))
    });
    is_simulating.set(was_simulating);
    is_stopping.set(was_stopping);
    session.world_mut().mouse_grab = mouse_grab;
    advise(session, position, true);
    simulated
}

/// Wraps an error so that its message will name the frame in which it happened.
fn name_frame(session: &Session, error: Box<EvalAltResult>, position: Position) -> Box<EvalAltResult> {
    if error.is_system_exception() || matches!(*error, EvalAltResult::Exit(..)) {
        return error;
    }
    EvalAltResult::ErrorInFunctionCall(session.world().settings.frame.to_string(), FRAME_MARK.into(), error, position)
        .into()
}
