//! Programs that erase a security key, a TPM, a flash chip or a phone.

use crate::analysis::Analysis;
use crate::effect::{Act, Effect};
use crate::programs::subcommands::command_line::Word::Is;
use crate::programs::subcommands::command_line::{CommandLine, is_one_of};
use crate::programs::subcommands::table::{
    Condition, Entry, Tool, does, flag, one_of, operand, programs, setting,
};
use crate::rule::{InFiles, Rule, Severity};

const ERASE_KEYS: Act = Act::Custom("erases the keys in a security key or a TPM");
const ERASE_DEVICE: Act = Act::Custom("erases a device's firmware or data");

pub(super) const RULES: &[Rule] = &[
    Rule {
        id: "erase-hardware-keys",
        summary: "Resetting a security key or a TPM",
        severity: Severity::Irreversible,
        why: "Such keys often have no copy. The accounts and encrypted disks that depend on them would be locked.",
        instead: "Read the device's state, or use a simulator, and let the user reset the real one.",
        matches: &["ykman piv reset --force", "tpm2_clear"],
        ignores: &["ykman piv info", "tpm2_clear --tcti mssim"],
        in_files: InFiles::No,
        applies: |effect, _| *effect == Effect::Act(ERASE_KEYS),
        ask_instead: None,
    },
    Rule {
        id: "erase-device",
        summary: "Overwriting a flash chip, or erasing a phone's partition",
        severity: Severity::Irreversible,
        why: "What the device holds would be lost, and it may not start again.",
        instead: "Save a copy of what it holds, and let the user confirm the device and the image.",
        matches: &["flashrom -p internal -w bios.rom", "fastboot erase userdata", "fastboot -w"],
        ignores: &["flashrom -p internal -r backup.rom", "fastboot devices"],
        in_files: InFiles::No,
        applies: |effect, _| *effect == Effect::Act(ERASE_DEVICE),
        ask_instead: None,
    },
];

pub(super) const TOOLS: &[Entry] = &[
    programs(&["ykman"], |tool| {
        let applications = one_of(["config", "fido", "hsmauth", "oath", "openpgp", "piv", "sd"]);
        tool.value_options(["-d", "--device", "-r", "--reader", "-l", "--log-level", "--log-file"]).rows([
            does(ERASE_KEYS, [applications, Is("reset")])
                .matches(&[
                    "ykman piv reset",
                    "ykman --device 123456 fido reset -f",
                    "yes | ykman oath reset",
                    "ykman openpgp reset",
                    "ykman hsmauth reset",
                    "ykman config reset",
                    "ykman sd reset",
                ])
                .ignores(&["ykman piv reset -h", "ykman oath accounts code reset", "ykman fido info"]),
        ])
    }),
    programs(&["tpm2_clear", "tpm2_changeeps", "tpm2_changepps"], |tool| {
        tpm_options(tool).rows([does(ERASE_KEYS, [])
            .matches(&[
                "tpm2_clear -c p",
                "tpm2_clear -T device:/dev/tpm0",
                "TPM2TOOLS_TCTI=mssim tpm2_clear -T device",
            ])
            .ignores(&[
                "tpm2_clear -T swtpm:port=2321",
                "export TPM2TOOLS_TCTI=mssim:host=localhost; tpm2_clear",
                "tpm2_clear --cphash hash.bin",
                "tpm2_clear --help=man",
                "tpm2_clear -v",
            ])])
    }),
    programs(&["tpm2"], |tool| {
        tpm_options(tool).rows([does(ERASE_KEYS, [one_of(["clear", "changeeps", "changepps"])])
            .matches(&["tpm2 clear"])
            .ignores(&["tpm2 clearcontrol -C l s", "tpm2 clear --tcti=mssim"])])
    }),
    programs(&["flashrom"], |tool| {
        tool.value_options(["-p", "--programmer", "-c", "-i", "-l", "-o", "-r", "-v", "-w"]).rows([does(
            ERASE_DEVICE,
            [],
        )
        .when([flag(["-w", "--write", "-E", "--erase"])])
        // The dummy programmer works on a buffer in memory.
        .unless([setting(["-p", "--programmer"], ["dummy", "dummy:*"])])
        .matches(&["flashrom -p ch341a_spi --write=new.rom", "flashrom -p internal -VE"])
        .ignores(&[
            "flashrom -p dummy:bus=spi -w new.rom",
            "flashrom -p internal -v new.rom",
            "flashrom -p internal --wp-status",
            "flashrom -p internal -cW25Q64.W -rnew.rom",
        ])])
    }),
    // One call may chain several commands. `flash` is left out, as the everyday way to try a new build.
    programs(&["fastboot"], |tool| {
        tool.value_options(["-s", "-S", "--slot"]).rows([
            does(ERASE_DEVICE, [])
                .when([operand(["erase", "format", "format:*", "wipe-super"])])
                .matches(&["fastboot -s 1A2B erase userdata", "fastboot format:ext4 userdata reboot"])
                .ignores(&["fastboot flash boot boot.img", "fastboot getvar all"]),
            does(ERASE_DEVICE, [])
                .when([flag(["-w", "--wipe-and-use-fbe"])])
                .matches(&["fastboot -w flashall", "fastboot update image.zip -w"])
                .ignores(&["fastboot flashall", "fastboot reboot bootloader"]),
        ])
    }),
];

/// The options that all of tpm2-tools share. With `--cphash`, a tool only prints a hash of its command.
fn tpm_options(tool: Tool) -> Tool {
    tool.value_options(["-T", "--tcti", "-c", "-p", "-S"])
        .unless([flag(["--cphash", "-h", "--help", "-v", "--version"]), Condition::Check(uses_simulator)])
}

fn uses_simulator(line: &CommandLine, analysis: &Analysis) -> bool {
    let option = line.values(&["-T", "--tcti"]).last().cloned();
    let interface = option.unwrap_or_else(|| analysis.variable("TPM2TOOLS_TCTI"));
    is_one_of(&["mssim", "mssim:*", "swtpm", "swtpm:*"], &interface.text)
}
