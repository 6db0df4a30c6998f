//! The loops that run frames: counted, in a window, beside the prompt, and looking ahead.

use super::advice::{advise, note_movers};
use super::caller::Caller;
use super::frames::{FRAME_MARK, Halt, Playback, Player, allow_in_f1_only, refuse_in_frame};
use super::live::{Live, Showing, Turn};
use super::session::Session;
use super::{Outcome, fail};
use crate::frame;
use crate::output::Recorder;
use rhai::{EvalAltResult, Position};

/// Runs `count` frames, or fewer after `stop()`. Returns once the pictures are on disk.
pub fn run(session: &Session, caller: &Caller, count: u64, position: Position) -> Outcome<()> {
    refuse_in_frame(session, "run")?;
    let window = session.config.live.as_deref().filter(|live| live.showing == Showing::Always);
    if let Some(live) = window.filter(|live| !live.was_left()) {
        live.open(session).map_err(fail)?;
    }
    if window.is_none_or(Live::is_open) {
        play(session, caller, count, position, window)?;
    }
    if window.is_some_and(Live::was_left) { Err(Halt::Finished.into()) } else { Ok(()) }
}

/// Plays in a window until the user leaves it. With no screen, or while recording, runs `count` frames.
pub fn interact(session: &Session, caller: &Caller, count: u64, position: Position) -> Outcome<()> {
    refuse_in_frame(session, "interaction")?;
    let is_unwanted =
        |live: &Live| session.outputs.is_recording() || (live.showing == Showing::Always && live.was_left());
    let Some(live) = session.config.live.as_deref().filter(|live| !is_unwanted(live)) else {
        return run(session, caller, count, position);
    };
    match live.open(session) {
        Err(reason) if live.showing == Showing::Always => return Err(fail(reason)),
        Err(reason) => {
            session.warn_once("window", Position::NONE, || format!("{reason}; running {count} frames without one"));
            return run(session, caller, count, position);
        }
        Ok(()) => session.playback.has_interacted.set(true),
    }
    if live.showing == Showing::BesidePrompt {
        live.set_paused(false);
        session.playback.beginning.replace(Some(session.sim.borrow().clone()));
        return Ok(());
    }
    let played = play(session, caller, u64::MAX, position, Some(live));
    if live.showing == Showing::OnRequest && played.is_ok() {
        live.close(session);
    }
    played
}

/// One turn of the window that plays beside the prompt. An error or `stop()` pauses it.
pub fn play_on(session: &Session, caller: &Caller, live: &Live) -> Outcome<()> {
    caller.see_only(session.functions.borrow().clone());
    let player = Player { session, caller, end: 0, window: Some(live) };
    let turn = || match live.attend(session, |name| player.hear_key(name))? {
        Turn::Frame => one_frame(&player, Position::NONE).and_then(|()| session.outputs.drain().map_err(fail)),
        Turn::Wait | Turn::Leave => Ok(()),
    };
    let mut outcome = turn();
    if outcome.as_ref().is_err_and(|error| Halt::of(error) == Some(Halt::Restart)) {
        session.playback.beginning.borrow().iter().for_each(|beginning| session.sim.borrow_mut().restore(beginning));
        session.outputs.traces.lock().chart = Default::default();
        outcome = Ok(());
    }
    if session.playback.is_stopping.take() || outcome.is_err() {
        live.set_paused(true);
    }
    outcome
}

fn play(session: &Session, caller: &Caller, count: u64, position: Position, window: Option<&Live>) -> Outcome<()> {
    caller.see_only(session.functions.borrow().clone());
    let first = session.playback.shown.get();
    let end = first.saturating_add(count).min(session.config.frame_limit.unwrap_or(u64::MAX));
    let player = Player { session, caller, end, window };
    let played = frames(&player, count, position);
    // A run that ends before its time still leaves its last state in a file that holds one frame.
    if let Some(last) = session.playback.shown.get().checked_sub(1).filter(|&last| last >= first) {
        player.record(last, |recorder: &Recorder| recorder.keeps_last_only() && !recorder.has_pending_frame())?;
    }
    let drained = session.outputs.drain();
    session.console.end_progress();
    // A frame that could not be written matters more than the planned end of a run.
    let is_planned = matches!(
        played.as_ref().map_err(|error| &**error),
        Ok(()) | Err(EvalAltResult::ErrorTerminated(..) | EvalAltResult::Exit(..))
    );
    if is_planned {
        drained.map_err(fail)?;
    }
    played
}

fn frames(player: &Player, count: u64, position: Position) -> Outcome<()> {
    let session = player.session;
    let Playback { shown, is_stopping, .. } = &session.playback;
    let total = session.config.frame_limit.unwrap_or(shown.get().saturating_add(count));
    is_stopping.set(false);
    note_movers(session);
    let mut done = 0;
    while done < count && !is_stopping.take() {
        session.interrupt.check().map_err(|_| Halt::Interrupted)?;
        if session.has_stale_files() {
            return Err(Halt::Restart.into());
        }
        match player.window.map_or(Ok(Turn::Frame), |live| live.attend(session, |name| player.hear_key(name)))? {
            Turn::Frame => one_frame(player, position)?,
            Turn::Wait => continue,
            Turn::Leave => break,
        }
        done += 1;
        if player.window.is_none() {
            session.console.progress(shown.get(), total);
        }
        if done == 1 || done == count {
            advise(session, position, done == count);
        }
    }
    is_stopping.set(false);
    Ok(())
}

fn one_frame(player: &Player, position: Position) -> Outcome<()> {
    let (session, shown) = (player.session, &player.session.playback.shown);
    if session.config.frame_limit.is_some_and(|limit| shown.get() >= limit) {
        return Err(Halt::Finished.into());
    }
    session.outputs.traces.lock().begin_frame(shown.get()).map_err(fail)?;
    let outcome = frame::run_frame(player).map_err(|error| name_frame(session, error, position));
    player.window.into_iter().for_each(Live::end_frame);
    outcome.map(|()| shown.set(shown.get() + 1))
}

/// Looks ahead by `count` frames, or fewer after `stop()`.
pub fn simulate(session: &Session, caller: &Caller, count: u64, position: Position) -> Outcome<()> {
    allow_in_f1_only(session, "simulate")?;
    caller.see_only(session.functions.borrow().clone());
    let (player, Playback { is_stopping, is_simulating, .. }) =
        (Player { session, caller, end: 0, window: None }, &session.playback);
    let (was_stopping, hand) = (is_stopping.take(), session.world_mut().hand.take());
    is_simulating.set(true);
    let simulated = (0..count).take_while(|_| !is_stopping.get()).try_for_each(|_| {
        session.interrupt.check().map_err(|_| Halt::Interrupted)?;
        frame::look_ahead(&player).map_err(|error| name_frame(session, error, position))
    });
    is_simulating.set(false);
    is_stopping.set(was_stopping);
    session.world_mut().hand = hand;
    advise(session, position, true);
    simulated
}

fn name_frame(session: &Session, error: Box<EvalAltResult>, position: Position) -> Box<EvalAltResult> {
    if error.is_system_exception() || matches!(*error, EvalAltResult::Exit(..)) {
        return error;
    }
    EvalAltResult::ErrorInFunctionCall(session.world().settings.frame.to_string(), FRAME_MARK.into(), error, position)
        .into()
}
