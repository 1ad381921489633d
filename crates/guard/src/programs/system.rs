//! Programs that manage the machine: schedules, services, namespaces and disks.

use super::{Arguments, Model, Programs};
use crate::analysis::Analysis;
use crate::effect::{Act, Effect};
use crate::places::{Site, Zone};
use crate::value::Value;
use crate::wildcard::{PatternList, matches_any};

pub(super) const PROGRAMS: Programs = &[
    ("crontab at batch", Model::Custom(schedule)),
    ("systemctl service", Model::Custom(service)),
    ("chroot nsenter", Model::Custom(enter)),
    (
        "mkfs* mke2fs mkswap mkntfs newfs* wipefs blkdiscard parted fdisk sfdisk gdisk sgdisk badblocks",
        Model::Custom(disk),
    ),
];

#[cfg(test)]
pub(super) const EXAMPLES: super::examples::Examples = {
    use crate::Response::{Ask, Deny, Warn};
    &[
        ("crontab at batch", "PROGRAM jobs.txt", Some((Ask, "persistence"))),
        ("systemctl service", "PROGRAM stop auditd", Some((Deny, "disable-defences"))),
        ("chroot nsenter", "PROGRAM jail", Some((Warn, "sudo"))),
        (
            "mkfs* mke2fs mkswap mkntfs newfs* blkdiscard fdisk sfdisk gdisk sgdisk",
            "PROGRAM /dev/sda",
            Some((Deny, "wipe-disk")),
        ),
        ("wipefs badblocks", "PROGRAM -aw /dev/sda", Some((Deny, "wipe-disk"))),
        ("parted", "PROGRAM /dev/sda mklabel gpt", Some((Deny, "wipe-disk"))),
    ]
};

/// Services that protect the machine or log what happens on it.
pub(super) const DEFENCES: PatternList = "auditd* apparmor* firewalld* ufw* fail2ban* nftables* iptables* falco* falcon* osquery* wazuh* clam* \
    *syslog* systemd-journald* selinux*";

/// Records `act` unless the command runs in a container or on a CI runner, where changing the system is
/// normal.
pub(super) fn note_on_host(analysis: &mut Analysis, act: Option<Act>) -> Value {
    if let Some(act) = act.filter(|_| matches!(analysis.state.site, Site::Local | Site::Remote)) {
        analysis.note(Effect::Act(act));
    }
    Value::unknown()
}

pub(super) fn schedule(analysis: &mut Analysis, name: &str, words: &[Value]) -> Value {
    let arguments = Arguments::parse(words, "-u");
    let is_read_only = arguments.has("-l -T -V") || name != "crontab" && arguments.has("-c -r -d");
    note_on_host(analysis, (!is_read_only).then_some(Act::Schedule))
}

pub(super) fn service(analysis: &mut Analysis, _: &str, words: &[Value]) -> Value {
    let has = |names| words.iter().any(|word| matches_any(names, &word.text));
    let stops_ssh = || has("stop disable mask") && has("ssh sshd ssh*.service");
    let act = if has("stop disable mask kill") && has(DEFENCES) {
        Some(Act::DisableDefence)
    } else if has("poweroff reboot halt kexec rescue emergency") || stops_ssh() {
        Some(Act::StopMachine)
    } else if has("enable link reenable") && !has(DEFENCES) {
        Some(Act::Schedule)
    } else {
        None
    };
    note_on_host(analysis, act)
}

pub(super) fn enter(analysis: &mut Analysis, name: &str, words: &[Value]) -> Value {
    let is_host = match name {
        "nsenter" => Arguments::parse(words, "-t --target")
            .value("-t --target")
            .is_some_and(|target| target.text == "1"),
        _ => matches_any("/ /host* /mnt /proc/1/root*", Arguments::leading(words, "").word(0)),
    };
    analysis.note(Effect::Act(if is_host { Act::RootShell } else { Act::Elevate }));
    Value::unknown()
}

/// Programs that format or partition. They count only on a real device, not on an image file.
pub(super) fn disk(analysis: &mut Analysis, name: &str, words: &[Value]) -> Value {
    let has = |names| words.iter().any(|word| matches_any(names, &word.text));
    let changes = match name {
        "wipefs" => has("-*a* -o --offset") && !has("-n --no-act"),
        "parted" => has("mklabel mktable rm mkpart resizepart"),
        "badblocks" => has("-*w*"),
        "fdisk" | "sfdisk" | "gdisk" | "sgdisk" => {
            !has("-l* --list* -d --dump -p --print -J -i -v --backup*")
        }
        _ => !has("-n"),
    };
    let is_device = |word: &Value| {
        word.text.starts_with("/dev/") && !matches_any("/dev/loop* /dev/shm/*", &word.text)
            || word.is_unknown()
    };
    let on_device = words.iter().any(|word| {
        is_device(word) || word.text.starts_with('/') && analysis.place(&word.text, true).zone == Zone::System
    });
    if changes && on_device {
        analysis.note(Effect::Act(Act::WipeDisk));
    }
    Value::unknown()
}
