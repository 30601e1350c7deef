//! `event.await`.

use std::pin::pin;
use std::sync::{Arc, mpsc};
use std::task::{Context, Poll, Wake, Waker};

use sycl::prelude::*;

use super::hold;
use crate::harness::{Outcome, expect_error};
use crate::kernels::{delay, divide, slow_copy};

tests! {
    on_each_device(super::takes_threads):
        awaiting_gives_what_waiting_would,
        the_latest_waker_is_woken_and_a_dropped_future_keeps_none;
}

struct Signal(mpsc::Sender<()>);

impl Wake for Signal {
    fn wake(self: Arc<Self>) {
        let _ = self.0.send(());
    }
}

fn waker() -> (Waker, mpsc::Receiver<()>) {
    let (sender, receiver) = mpsc::channel();
    (Arc::new(Signal(sender)).into(), receiver)
}

/// The least executor. It polls again only when it is woken.
pub fn block_on<T>(future: impl Future<Output = T> + Send) -> T {
    let (mut future, (waker, woken)) = (pin!(future), waker());
    loop {
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(result) => return result,
            Poll::Pending => woken.recv().unwrap(),
        }
    }
}

fn awaiting_gives_what_waiting_would(queue: &Queue) -> Outcome {
    let (from, mut x) = (Buffer::filled(queue, 2, 6)?, Buffer::zeroed(queue, 2)?);
    let faulted = block_on(async {
        let copied = queue.parallel_for(2, slow_copy::bind(delay(queue), &from, &mut x))?;
        copied.clone().await?;
        assert!(copied.poll()?);
        hold(queue)?.open_soon();
        queue.parallel_for(2, divide::bind(0, &mut x))?.await
    });
    expect_error(faulted, Errc::Kernel, &["`divide`"]);
    Ok(())
}

fn the_latest_waker_is_woken_and_a_dropped_future_keeps_none(queue: &Queue) -> Outcome {
    let (gate, event) = (hold(queue)?, queue.marker()?);
    let (mut kept, mut dropped) =
        (Box::pin(event.clone().into_future()), Box::pin(event.into_future()));
    let [first, latest, forgotten] = [0, 0, 1].map(|which| {
        let ((waker, woken), future) = (waker(), if which == 0 { &mut kept } else { &mut dropped });
        assert!(future.as_mut().poll(&mut Context::from_waker(&waker)).is_pending());
        woken
    });
    drop(dropped);
    assert!(first.recv().is_err() && forgotten.recv().is_err(), "their wakers are gone");
    drop(gate);
    latest.recv()?;
    Ok(block_on(kept)?)
}
