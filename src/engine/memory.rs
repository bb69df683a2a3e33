//! How much memory the process uses, and how much it could.

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

/// Resident bytes of this process, where the system tells.
pub fn used() -> Option<u64> {
    let (mut system, pid) = (System::new().ok()?, Pid::from_u32(std::process::id()));
    let what = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, what);
    Some(system.process(pid)?.memory())
}

/// Bytes of the machine, or of the container if that is smaller.
pub fn installed() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    Some(
        system
            .cgroup_limits()
            .map_or(u64::MAX, |limits| limits.total_memory)
            .min(system.total_memory()),
    )
}
