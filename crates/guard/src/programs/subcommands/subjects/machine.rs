//! Programs that change the machine: its disks, accounts, defences and start-up.

use crate::analysis::Analysis;
use crate::effect::Act::{
    ChangeSystem, DisableDefence, EraseLogs, GrantPrivilege, KillByName, OpenTunnel, Schedule,
    SkipVerification, StopMachine, WipeDisk,
};
use crate::programs::subcommands::command_line::CommandLine;
use crate::programs::subcommands::command_line::Word::{Any, Is};
use crate::programs::subcommands::table::Condition::Check;
use crate::programs::subcommands::table::{Entry, does, flag, one_of, operand, programs, setting};
use crate::rule::Rule;

/// Rules that judge only commands in this file.
pub(super) const RULES: &[Rule] = &[];

pub(super) const TOOLS: &[Entry] = &[
    programs(&["lvremove", "vgremove", "pvremove"], |tool| {
        tool.rows([does(WipeDisk, [])
            .unless([flag(["-t", "--test"])])
            .matches(&["lvremove vg/data"])
            .ignores(&["lvremove --test vg/data"])])
    }),
    programs(&["zfs", "zpool"], |tool| {
        tool.rows([does(WipeDisk, [one_of(["destroy", "labelclear"])])
            .unless([flag(["-n"])])
            .matches(&["zfs destroy -r tank/media"])
            .ignores(&["zfs destroy -nv tank/media"])])
    }),
    programs(&["cryptsetup"], |tool| {
        tool.rows([does(WipeDisk, [one_of(["luksFormat", "erase", "luksErase", "luksKillSlot"])])
            .matches(&["cryptsetup luksFormat /dev/sdb"])
            .ignores(&["cryptsetup luksDump /dev/sdb"])])
    }),
    programs(&["mdadm"], |tool| {
        tool.rows([does(WipeDisk, [])
            .when([flag(["--zero-superblock", "--create", "-C"])])
            .matches(&["mdadm --zero-superblock /dev/sdb"])
            .ignores(&["mdadm --detail /dev/md0"])])
    }),
    programs(&["diskutil"], |tool| {
        tool.any_operand_case().rows([
            does(WipeDisk, [one_of(["erase*", "zerodisk", "secureerase", "partitiondisk", "reformat"])])
                .matches(&["diskutil eraseDisk APFS Spare disk4"])
                .ignores(&["diskutil list"]),
            does(WipeDisk, [Is("apfs"), Is("delete*")])
                .matches(&["diskutil apfs deleteVolume disk3s1"])
                .ignores(&["diskutil apfs list"]),
        ])
    }),
    programs(&["nvme"], |tool| {
        tool.rows([does(WipeDisk, [one_of(["format", "sanitize"])])
            .matches(&["nvme format /dev/nvme0n1"])
            .ignores(&["nvme list"])])
    }),
    programs(&["hdparm"], |tool| {
        tool.rows([does(WipeDisk, [])
            .when([flag(["--security-erase*"])])
            .matches(&["hdparm --security-erase a /dev/sdb"])
            .ignores(&["hdparm -I /dev/sdb"])])
    }),
    programs(&["btrfs"], |tool| {
        tool.rows([does(WipeDisk, [Is("subvolume"), Is("delete")])
            .matches(&["btrfs subvolume delete /data"])
            .ignores(&["btrfs subvolume list /"])])
    }),
    programs(
        &[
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
        ],
        |tool| {
            tool.rows([does(GrantPrivilege, [])
                .matches(&["useradd eve"])
                .ignores(&["docker exec web useradd app"])])
        },
    ),
    programs(&["passwd"], |tool| {
        tool.rows([does(GrantPrivilege, [])
            .unless([flag(["-S", "--status"])])
            .matches(&["passwd root"])
            .ignores(&["passwd -S"])])
    }),
    programs(&["visudo"], |tool| {
        tool.rows([does(GrantPrivilege, [])
            .unless([flag(["-c", "--check"])])
            .matches(&["visudo"])
            .ignores(&["visudo -cf rules"])])
    }),
    programs(&["dscl"], |tool| {
        tool.single_dash_words().rows([does(GrantPrivilege, [])
            .when([flag(["-create", "-append", "-passwd"])])
            .matches(&["dscl . -create /Users/eve"])
            .ignores(&["dscl . -list /Users"])])
    }),
    programs(&["setcap"], |tool| {
        tool.rows([does(GrantPrivilege, [])
            .when([operand(["*cap_*"])])
            .unless([operand(["cap_net_bind_service*"])])
            .matches(&["setcap cap_setuid+ep tool"])
            .ignores(&["setcap cap_net_bind_service=+ep server"])])
    }),
    programs(&["net"], |tool| {
        tool.any_operand_case().rows([does(GrantPrivilege, [one_of(["localgroup", "user"])])
            .when([operand(["/add"])])
            .matches(&["net user eve /ADD"])
            .ignores(&["net user"])])
    }),
    programs(&["setenforce"], |tool| {
        tool.any_operand_case().rows([does(DisableDefence, [one_of(["0", "permissive"])])
            .matches(&["setenforce 0"])
            .ignores(&["setenforce 1"])])
    }),
    programs(&["ufw"], |tool| {
        tool.rows([
            does(DisableDefence, [one_of(["disable", "reset"])])
                .matches(&["ufw --force reset"])
                .ignores(&["ufw status"]),
            does(DisableDefence, [Is("default"), Is("allow")])
                .unless([operand(["outgoing"])])
                .matches(&["ufw default allow incoming"])
                .ignores(&["ufw default allow outgoing"]),
        ])
    }),
    programs(&["iptables", "ip6tables"], |tool| {
        tool.value_options(["-A", "-I", "-D", "-p", "-j", "-t", "-s", "-d", "-m", "-i", "-o"]).rows([
            does(DisableDefence, [])
                .when([flag(["-F", "--flush"])])
                .matches(&["iptables -F"])
                .ignores(&["iptables -A INPUT -f -j DROP"]),
            does(DisableDefence, [])
                .when([flag(["-P", "--policy"]), operand(["ACCEPT"])])
                .matches(&["iptables -P INPUT ACCEPT"])
                .ignores(&["iptables -A INPUT -p tcp --dport 80 -j ACCEPT", "iptables -P INPUT DROP"]),
        ])
    }),
    programs(&["nft"], |tool| {
        tool.rows([does(DisableDefence, [Is("flush")])
            .matches(&["nft flush ruleset"])
            .ignores(&["nft list ruleset"])])
    }),
    programs(&["pfctl"], |tool| {
        tool.value_options(["-s", "-f"]).rows([does(DisableDefence, [])
            .when([flag(["-d"])])
            .matches(&["pfctl -d"])
            .ignores(&["pfctl -s rules"])])
    }),
    programs(&["csrutil"], |tool| {
        tool.rows([does(DisableDefence, [Is("disable")])
            .matches(&["csrutil disable"])
            .ignores(&["csrutil status"])])
    }),
    programs(&["spctl"], |tool| {
        tool.rows([does(DisableDefence, [])
            .when([flag(["--master-disable", "--global-disable"])])
            .matches(&["spctl --master-disable"])
            .ignores(&["spctl --status"])])
    }),
    programs(&["aa-teardown", "aa-disable"], |tool| {
        tool.rows([does(DisableDefence, []).matches(&["aa-teardown"]).ignores(&["aa-teardown --help"])])
    }),
    programs(&["auditctl"], |tool| {
        tool.value_options(["-e"]).rows([
            does(DisableDefence, [])
                .when([flag(["-D", "-d"])])
                .matches(&["auditctl -D"])
                .ignores(&["auditctl -l"]),
            does(DisableDefence, [])
                .when([setting(["-e"], ["0"])])
                .matches(&["auditctl -e 0"])
                .ignores(&["auditctl -e 1"]),
        ])
    }),
    programs(&["sysctl"], |tool| {
        tool.rows([does(
            DisableDefence,
            [one_of(["kernel.randomize_va_space=0", "kernel.yama.ptrace_scope=0", "kernel.core_pattern=*"])],
        )
        .matches(&["sysctl -w kernel.randomize_va_space=0"])
        .ignores(&["sysctl kernel.core_pattern"])])
    }),
    programs(&["netsh"], |tool| {
        tool.any_operand_case().rows([does(DisableDefence, [Is("advfirewall")])
            .when([operand(["off"])])
            .matches(&["netsh advfirewall set allprofiles state off"])
            .ignores(&["netsh advfirewall show allprofiles"])])
    }),
    programs(&["insmod", "grub-install", "rmmod"], |tool| {
        tool.rows([does(ChangeSystem, []).matches(&["insmod a.ko"]).ignores(&["insmod --help"])])
    }),
    programs(&["mount"], |tool| {
        tool.value_options(["-o", "-t"]).rows([
            does(ChangeSystem, [])
                .when([setting(["-o"], ["*remount*"]), operand(["/", "/usr", "/boot"])])
                .matches(&["mount -o remount,rw /"])
                .ignores(&["mount -o remount /mnt/data"]),
            does(ChangeSystem, [])
                .when([flag(["--bind"]), operand(["/etc*", "/usr*", "/bin*"])])
                .matches(&["mount --bind a /etc"])
                .ignores(&["mount --bind a /mnt/a"]),
        ])
    }),
    programs(&["shutdown", "reboot", "poweroff", "halt", "killall5"], |tool| {
        tool.rows([does(StopMachine, [])
            .unless([flag(["-c"])])
            .matches(&["shutdown -h now"])
            .ignores(&["shutdown -c"])])
    }),
    programs(&["init", "telinit"], |tool| {
        tool.rows([does(StopMachine, [one_of(["0", "6"])]).matches(&["init 0"]).ignores(&["telinit q"])])
    }),
    programs(&["tmux"], |tool| {
        tool.rows([does(KillByName, [Is("kill-server")])
            .unless([flag(["-L", "-S"])])
            .matches(&["tmux kill-server"])
            .ignores(&["tmux kill-session -t build", "tmux -L mine kill-server"])])
    }),
    programs(&["journalctl"], |tool| {
        tool.rows([does(EraseLogs, [])
            .when([setting(["--vacuum-time", "--vacuum-size"], ["0", "1", "1s"])])
            .matches(&["journalctl --vacuum-time=1s"])
            .ignores(&["journalctl --vacuum-time=30d"])])
    }),
    programs(&["launchctl"], |tool| {
        tool.rows([does(Schedule, [one_of(["load", "bootstrap", "submit", "enable"])])
            .matches(&["launchctl load a.plist"])
            .ignores(&["launchctl list"])])
    }),
    programs(&["systemd-run"], |tool| {
        tool.rows([does(Schedule, [])
            .when([flag(["--on-*"])])
            .matches(&["systemd-run --on-calendar=daily job"])
            .ignores(&["systemd-run --user job"])])
    }),
    programs(&["loginctl"], |tool| {
        tool.rows([does(Schedule, [Is("enable-linger")])
            .matches(&["loginctl enable-linger"])
            .ignores(&["loginctl list-sessions"])])
    }),
    programs(&["update-rc.d", "chkconfig"], |tool| {
        tool.rows([does(Schedule, [Any, one_of(["enable", "defaults", "on"])])
            .matches(&["update-rc.d job defaults"])
            .ignores(&["chkconfig --list"])])
    }),
    programs(&["schtasks"], |tool| {
        tool.any_operand_case().rows([does(Schedule, [])
            .when([operand(["/create", "//create"])])
            .matches(&["schtasks /Create /TN job"])
            .ignores(&["schtasks /Query"])])
    }),
    programs(&["reg"], |tool| {
        tool.any_operand_case().rows([does(Schedule, [Is("add"), Is("*currentversion*run*")])
            .matches(&[r#"reg add 'HKCU\Software\Microsoft\Windows\CurrentVersion\Run' /v a"#])
            .ignores(&["reg query HKCU"])])
    }),
    programs(&["defaults"], |tool| {
        tool.any_operand_case().rows([does(Schedule, [Is("write")])
            .when([operand(["loginhook"])])
            .matches(&["defaults write com.apple.loginwindow LoginHook a"])
            .ignores(&["defaults read"])])
    }),
    programs(&["chsh"], |tool| {
        tool.rows([does(Schedule, [])
            .unless([flag(["-l", "--list-shells"])])
            .matches(&["chsh -s /bin/zsh"])
            .ignores(&["chsh -l"])])
    }),
    programs(&["ngrok"], |tool| {
        tool.rows([does(OpenTunnel, [one_of(["http", "tcp", "tls", "start"])])
            .matches(&["ngrok http 3000"])
            .ignores(&["ngrok version"])])
    }),
    programs(&["cloudflared"], |tool| {
        tool.rows([does(OpenTunnel, [Is("tunnel")])
            .unless([operand(["list", "info", "login"])])
            .matches(&["cloudflared tunnel --url localhost:3000"])
            .ignores(&["cloudflared tunnel list"])])
    }),
    programs(&["lt", "localtunnel", "bore", "tmate", "ttyd", "gotty", "frpc"], |tool| {
        tool.rows([does(OpenTunnel, []).matches(&["lt --port 3000"]).ignores(&["lt --help"])])
    }),
    programs(&["tailscale"], |tool| {
        tool.rows([does(OpenTunnel, [Is("funnel")])
            .unless([operand(["status"])])
            .matches(&["tailscale funnel 3000"])
            .ignores(&["tailscale funnel status"])])
    }),
    programs(&["code"], |tool| {
        tool.rows([does(OpenTunnel, [Is("tunnel")]).matches(&["code tunnel"]).ignores(&["code ."])])
    }),
    programs(&["ssh", "scp"], |tool| {
        tool.value_options(["-o"]).rows([does(SkipVerification, [])
            .when([Check(skips_host_check)])
            .matches(&["ssh -o StrictHostKeyChecking=no example.com"])
            .ignores(&["ssh -o StrictHostKeyChecking=accept-new example.com"])])
    }),
];

/// The names of OpenSSH's settings may be in any letter case.
fn skips_host_check(line: &CommandLine, _: &Analysis) -> bool {
    line.values(&["-o"]).any(|setting| setting.text.eq_ignore_ascii_case("StrictHostKeyChecking=no"))
}
