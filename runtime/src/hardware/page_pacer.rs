//! In a browser, submits the work that a page's code has queued once that code returns or awaits.

use std::ops::Deref;
use std::sync::{Arc, Weak};

use super::Hardware;
use super::queue::State;
use crate::platform::in_background;
use crate::sync::lock;

/// The device, while no submission is scheduled for it.
pub(super) type Sleeper = Weak<Hardware>;

pub(crate) struct Paced(Arc<Hardware>);

impl Paced {
    pub(crate) fn new(hardware: Hardware) -> Self {
        let hardware = Arc::new(hardware);
        lock(&hardware.state).sleeping_pacer = Some(Arc::downgrade(&hardware));
        Self(hardware)
    }
}

impl Deref for Paced {
    type Target = Hardware;

    fn deref(&self) -> &Hardware {
        &self.0
    }
}

impl Hardware {
    /// Work has been added.
    pub(super) fn wake_pacer(&self, state: &mut State) {
        let Some(device) = state.sleeping_pacer.take() else { return };
        in_background(async move {
            if let Some(hardware) = device.upgrade() {
                lock(&hardware.state).sleeping_pacer = Some(device);
                // A failure goes to the ledger.
                _ = hardware.flush();
            }
        });
    }
}
