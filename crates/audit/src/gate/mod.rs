//! The gate: an audit that runs when an agent wants to stop, and may send it back to work.
//!
//! [`judge_stop`] has three steps. First the session's memory scans the files, and works out from the agent's calls
//! and from git which changes are the agent's. The checks then run on those changes. Last, `decide`, a function of
//! plain data, says whether the agent is sent back.
//!
//! [`judge_handover`] is the gate before a commit or a push. It needs no memory, since git says what the call holds.

mod activity;
mod audit_files;
mod author;
mod build_cache;
mod commit_view;
mod commits;
mod copy_setup;
mod decision;
mod failures;
mod handover;
mod host;
mod memory;
mod needed_files;
mod observe;
mod sessions;
mod start;
mod stop;
mod stop_result;
mod work;

use activity::Activity;
pub use commits::LeftBranch;
use decision::decide;
pub use decision::{Blame, CheckAction, CheckFacts, Decision, Ending, Facts, NoBlockReason, Status};
pub use handover::{HandoverError, HandoverRequest, HandoverResult, judge_handover};
pub use host::Host;
use memory::Memory;
pub use needed_files::NeededFile;
pub use start::record_session_start;
pub use stop::{StopRequest, judge_stop};
use stop_result::facts_of;
pub use stop_result::{BlamedCheck, Gap, Note, StopResult, TreeRun};
use work::Work;
