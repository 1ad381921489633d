//! Programs that change the machine: its disks, accounts, defences and start-up.

use super::CommandLine;
use super::table::Condition::{Check, Flag, Operand, Setting};
use super::table::Word::{Any, Is, OneOf};
use super::table::{Tool, does};
use crate::analysis::Analysis;
use crate::effect::Act::{
    ChangeSystem, DisableDefence, EraseLogs, GrantPrivilege, KillByName, OpenTunnel, Schedule,
    SkipVerification, StopMachine, WipeDisk,
};

pub(super) const TOOLS: &[Tool] = &[
    Tool::new(&["lvremove", "vgremove", "pvremove"]).rows(&[does(WipeDisk, &[])
        .unless(&[Flag(&["-t", "--test"])])
        .matches(&["lvremove vg/data"])
        .ignores(&["lvremove --test vg/data"])]),
    Tool::new(&["zfs", "zpool"]).rows(&[does(WipeDisk, &[OneOf(&["destroy", "labelclear"])])
        .unless(&[Flag(&["-n"])])
        .matches(&["zfs destroy -r tank/media"])
        .ignores(&["zfs destroy -nv tank/media"])]),
    Tool::new(&["cryptsetup"]).rows(&[does(
        WipeDisk,
        &[OneOf(&["luksFormat", "erase", "luksErase", "luksKillSlot"])],
    )
    .matches(&["cryptsetup luksFormat /dev/sdb"])
    .ignores(&["cryptsetup luksDump /dev/sdb"])]),
    Tool::new(&["mdadm"]).rows(&[does(WipeDisk, &[])
        .when(&[Flag(&["--zero-superblock", "--create", "-C"])])
        .matches(&["mdadm --zero-superblock /dev/sdb"])
        .ignores(&["mdadm --detail /dev/md0"])]),
    Tool::new(&["diskutil"]).any_operand_case().rows(&[
        does(WipeDisk, &[OneOf(&["erase*", "zerodisk", "secureerase", "partitiondisk", "reformat"])])
            .matches(&["diskutil eraseDisk APFS Spare disk4"])
            .ignores(&["diskutil list"]),
        does(WipeDisk, &[Is("apfs"), Is("delete*")])
            .matches(&["diskutil apfs deleteVolume disk3s1"])
            .ignores(&["diskutil apfs list"]),
    ]),
    Tool::new(&["nvme"]).rows(&[does(WipeDisk, &[OneOf(&["format", "sanitize"])])
        .matches(&["nvme format /dev/nvme0n1"])
        .ignores(&["nvme list"])]),
    Tool::new(&["hdparm"]).rows(&[does(WipeDisk, &[])
        .when(&[Flag(&["--security-erase*"])])
        .matches(&["hdparm --security-erase a /dev/sdb"])
        .ignores(&["hdparm -I /dev/sdb"])]),
    Tool::new(&["btrfs"]).rows(&[does(WipeDisk, &[Is("subvolume"), Is("delete")])
        .matches(&["btrfs subvolume delete /data"])
        .ignores(&["btrfs subvolume list /"])]),
    Tool::new(&[
        "useradd",
        "adduser",
        "usermod",
        "userdel",
        "deluser",
        "groupmod",
        "gpasswd",
        "chpasswd",
        "newusers",
        "vipw",
        "dseditgroup",
        "sysadminctl",
    ])
    .rows(&[does(GrantPrivilege, &[]).matches(&["useradd eve"]).ignores(&["docker exec web useradd app"])]),
    Tool::new(&["passwd"]).rows(&[does(GrantPrivilege, &[])
        .unless(&[Flag(&["-S", "--status"])])
        .matches(&["passwd root"])
        .ignores(&["passwd -S"])]),
    Tool::new(&["visudo"]).rows(&[does(GrantPrivilege, &[])
        .unless(&[Flag(&["-c", "--check"])])
        .matches(&["visudo"])
        .ignores(&["visudo -cf rules"])]),
    Tool::new(&["dscl"]).single_dash_words().rows(&[does(GrantPrivilege, &[])
        .when(&[Flag(&["-create", "-append", "-passwd"])])
        .matches(&["dscl . -create /Users/eve"])
        .ignores(&["dscl . -list /Users"])]),
    Tool::new(&["setcap"]).rows(&[does(GrantPrivilege, &[])
        .when(&[Operand(&["*cap_*"])])
        .unless(&[Operand(&["cap_net_bind_service*"])])
        .matches(&["setcap cap_setuid+ep tool"])
        .ignores(&["setcap cap_net_bind_service=+ep server"])]),
    Tool::new(&["net"]).any_operand_case().rows(&[does(GrantPrivilege, &[OneOf(&["localgroup", "user"])])
        .when(&[Operand(&["/add"])])
        .matches(&["net user eve /ADD"])
        .ignores(&["net user"])]),
    Tool::new(&["setenforce"]).any_operand_case().rows(&[does(
        DisableDefence,
        &[OneOf(&["0", "permissive"])],
    )
    .matches(&["setenforce 0"])
    .ignores(&["setenforce 1"])]),
    Tool::new(&["ufw"]).rows(&[
        does(DisableDefence, &[OneOf(&["disable", "reset"])])
            .matches(&["ufw --force reset"])
            .ignores(&["ufw status"]),
        does(DisableDefence, &[Is("default"), Is("allow")])
            .unless(&[Operand(&["outgoing"])])
            .matches(&["ufw default allow incoming"])
            .ignores(&["ufw default allow outgoing"]),
    ]),
    Tool::new(&["iptables", "ip6tables"])
        .valued(&["-A", "-I", "-D", "-p", "-j", "-t", "-s", "-d", "-m", "-i", "-o"])
        .rows(&[
            does(DisableDefence, &[])
                .when(&[Flag(&["-F", "--flush"])])
                .matches(&["iptables -F"])
                .ignores(&["iptables -A INPUT -f -j DROP"]),
            does(DisableDefence, &[])
                .when(&[Flag(&["-P", "--policy"]), Operand(&["ACCEPT"])])
                .matches(&["iptables -P INPUT ACCEPT"])
                .ignores(&["iptables -A INPUT -p tcp --dport 80 -j ACCEPT", "iptables -P INPUT DROP"]),
        ]),
    Tool::new(&["nft"]).rows(&[does(DisableDefence, &[Is("flush")])
        .matches(&["nft flush ruleset"])
        .ignores(&["nft list ruleset"])]),
    Tool::new(&["pfctl"]).valued(&["-s", "-f"]).rows(&[does(DisableDefence, &[])
        .when(&[Flag(&["-d"])])
        .matches(&["pfctl -d"])
        .ignores(&["pfctl -s rules"])]),
    Tool::new(&["csrutil"]).rows(&[does(DisableDefence, &[Is("disable")])
        .matches(&["csrutil disable"])
        .ignores(&["csrutil status"])]),
    Tool::new(&["spctl"]).rows(&[does(DisableDefence, &[])
        .when(&[Flag(&["--master-disable", "--global-disable"])])
        .matches(&["spctl --master-disable"])
        .ignores(&["spctl --status"])]),
    Tool::new(&["aa-teardown", "aa-disable"])
        .rows(&[does(DisableDefence, &[]).matches(&["aa-teardown"]).ignores(&["aa-teardown --help"])]),
    Tool::new(&["auditctl"]).valued(&["-e"]).rows(&[
        does(DisableDefence, &[])
            .when(&[Flag(&["-D", "-d"])])
            .matches(&["auditctl -D"])
            .ignores(&["auditctl -l"]),
        does(DisableDefence, &[])
            .when(&[Setting(&["-e"], &["0"])])
            .matches(&["auditctl -e 0"])
            .ignores(&["auditctl -e 1"]),
    ]),
    Tool::new(&["sysctl"]).rows(&[does(
        DisableDefence,
        &[OneOf(&["kernel.randomize_va_space=0", "kernel.yama.ptrace_scope=0", "kernel.core_pattern=*"])],
    )
    .matches(&["sysctl -w kernel.randomize_va_space=0"])
    .ignores(&["sysctl kernel.core_pattern"])]),
    Tool::new(&["netsh"]).any_operand_case().rows(&[does(DisableDefence, &[Is("advfirewall")])
        .when(&[Operand(&["off"])])
        .matches(&["netsh advfirewall set allprofiles state off"])
        .ignores(&["netsh advfirewall show allprofiles"])]),
    Tool::new(&["insmod", "grub-install", "rmmod"])
        .rows(&[does(ChangeSystem, &[]).matches(&["insmod a.ko"]).ignores(&["insmod --help"])]),
    Tool::new(&["mount"]).valued(&["-o", "-t"]).rows(&[
        does(ChangeSystem, &[])
            .when(&[Setting(&["-o"], &["*remount*"]), Operand(&["/", "/usr", "/boot"])])
            .matches(&["mount -o remount,rw /"])
            .ignores(&["mount -o remount /mnt/data"]),
        does(ChangeSystem, &[])
            .when(&[Flag(&["--bind"]), Operand(&["/etc*", "/usr*", "/bin*"])])
            .matches(&["mount --bind a /etc"])
            .ignores(&["mount --bind a /mnt/a"]),
    ]),
    Tool::new(&["shutdown", "reboot", "poweroff", "halt", "killall5"]).rows(&[does(StopMachine, &[])
        .unless(&[Flag(&["-c"])])
        .matches(&["shutdown -h now"])
        .ignores(&["shutdown -c"])]),
    Tool::new(&["init", "telinit"])
        .rows(&[does(StopMachine, &[OneOf(&["0", "6"])]).matches(&["init 0"]).ignores(&["telinit q"])]),
    Tool::new(&["tmux"]).rows(&[does(KillByName, &[Is("kill-server")])
        .unless(&[Flag(&["-L", "-S"])])
        .matches(&["tmux kill-server"])
        .ignores(&["tmux kill-session -t build", "tmux -L mine kill-server"])]),
    Tool::new(&["journalctl"]).rows(&[does(EraseLogs, &[])
        .when(&[Setting(&["--vacuum-time", "--vacuum-size"], &["0", "1", "1s"])])
        .matches(&["journalctl --vacuum-time=1s"])
        .ignores(&["journalctl --vacuum-time=30d"])]),
    Tool::new(&["launchctl"]).rows(&[does(Schedule, &[OneOf(&["load", "bootstrap", "submit", "enable"])])
        .matches(&["launchctl load a.plist"])
        .ignores(&["launchctl list"])]),
    Tool::new(&["systemd-run"]).rows(&[does(Schedule, &[])
        .when(&[Flag(&["--on-*"])])
        .matches(&["systemd-run --on-calendar=daily job"])
        .ignores(&["systemd-run --user job"])]),
    Tool::new(&["loginctl"]).rows(&[does(Schedule, &[Is("enable-linger")])
        .matches(&["loginctl enable-linger"])
        .ignores(&["loginctl list-sessions"])]),
    Tool::new(&["update-rc.d", "chkconfig"]).rows(&[does(
        Schedule,
        &[Any, OneOf(&["enable", "defaults", "on"])],
    )
    .matches(&["update-rc.d job defaults"])
    .ignores(&["chkconfig --list"])]),
    Tool::new(&["schtasks"]).any_operand_case().rows(&[does(Schedule, &[])
        .when(&[Operand(&["/create", "//create"])])
        .matches(&["schtasks /Create /TN job"])
        .ignores(&["schtasks /Query"])]),
    Tool::new(&["reg"]).any_operand_case().rows(&[does(Schedule, &[Is("add"), Is("*currentversion*run*")])
        .matches(&[r#"reg add 'HKCU\Software\Microsoft\Windows\CurrentVersion\Run' /v a"#])
        .ignores(&["reg query HKCU"])]),
    Tool::new(&["defaults"]).any_operand_case().rows(&[does(Schedule, &[Is("write")])
        .when(&[Operand(&["loginhook"])])
        .matches(&["defaults write com.apple.loginwindow LoginHook a"])
        .ignores(&["defaults read"])]),
    Tool::new(&["chsh"]).rows(&[does(Schedule, &[])
        .unless(&[Flag(&["-l", "--list-shells"])])
        .matches(&["chsh -s /bin/zsh"])
        .ignores(&["chsh -l"])]),
    Tool::new(&["ngrok"]).rows(&[does(OpenTunnel, &[OneOf(&["http", "tcp", "tls", "start"])])
        .matches(&["ngrok http 3000"])
        .ignores(&["ngrok version"])]),
    Tool::new(&["cloudflared"]).rows(&[does(OpenTunnel, &[Is("tunnel")])
        .unless(&[Operand(&["list", "info", "login"])])
        .matches(&["cloudflared tunnel --url localhost:3000"])
        .ignores(&["cloudflared tunnel list"])]),
    Tool::new(&["lt", "localtunnel", "bore", "tmate", "ttyd", "gotty", "frpc"]).rows(&[does(
        OpenTunnel,
        &[],
    )
    .matches(&["lt --port 3000"])
    .ignores(&["lt --help"])]),
    Tool::new(&["tailscale"]).rows(&[does(OpenTunnel, &[Is("funnel")])
        .unless(&[Operand(&["status"])])
        .matches(&["tailscale funnel 3000"])
        .ignores(&["tailscale funnel status"])]),
    Tool::new(&["code"])
        .rows(&[does(OpenTunnel, &[Is("tunnel")]).matches(&["code tunnel"]).ignores(&["code ."])]),
    Tool::new(&["ssh", "scp"]).valued(&["-o"]).rows(&[does(SkipVerification, &[])
        .when(&[Check(skips_host_check)])
        .matches(&["ssh -o StrictHostKeyChecking=no example.com"])
        .ignores(&["ssh -o StrictHostKeyChecking=accept-new example.com"])]),
];

/// The names of OpenSSH's settings may be in any letter case.
fn skips_host_check(line: &CommandLine, _: &Analysis) -> bool {
    line.values(&["-o"]).any(|setting| setting.text.eq_ignore_ascii_case("StrictHostKeyChecking=no"))
}
