//! Programs that write to the chip on a connected board.

use crate::effect::{Act, Effect};
use crate::programs::subcommands::table::{Entry, does, flag, operand, project_programs};
use crate::rule::{InFiles, Rule, Severity};

const BURN_FUSES: Act = Act::Custom("burns a chip's one-time fuses");

/// Rules that judge only commands in this file.
pub(super) const RULES: &[Rule] = &[Rule {
    id: "burn-fuses",
    summary: "Burning a chip's one-time fuses",
    severity: Severity::Irreversible,
    why: "A burnt fuse cannot be reset, and a wrong one can leave the board unable to start or to be flashed.",
    instead: "Try the command with `--virt`, which uses no chip, and let the user burn the real one.",
    matches: &["espefuse --do-not-confirm burn-efuse JTAG_DISABLE", "idf.py efuse-burn JTAG_DISABLE"],
    ignores: &["espefuse summary", "espefuse --chip esp32 --virt burn-efuse JTAG_DISABLE"],
    in_files: InFiles::No,
    applies: |effect, _| *effect == Effect::Act(BURN_FUSES),
    ask_instead: None,
}];

pub(super) const TOOLS: &[Entry] = &[
    // One call may chain several commands. Before version 5, their names had `_` in place of `-`.
    project_programs(&["espefuse", "espefuse.py"], |tool| {
        tool.rows([does(BURN_FUSES, [])
            .when([operand([
                "burn?efuse",
                "burn?bit",
                "burn?block?data",
                "burn?key",
                "burn?key?digest",
                "burn?custom?mac",
                "read?protect?efuse",
                "write?protect?efuse",
                "set?flash?voltage",
                "execute?scripts",
            ])])
            .unless([flag(["--virt", "-h"])])
            .matches(&[
                "espefuse -p /dev/ttyUSB0 burn-key flash_encryption key.bin",
                "espefuse.py --do-not-confirm summary write_protect_efuse RD_DIS",
                "python -m espefuse set-flash-voltage 1.8V",
                "python3 vendor/espefuse.py burn_bit BLOCK3 1",
            ])
            .ignores(&[
                "espefuse summary --file burn-log.txt",
                "espefuse --chip esp32 burn-efuse --help",
                "espefuse --chip esp32 --virt burn-bit BLOCK3 1",
            ])])
    }),
    project_programs(&["idf.py"], |tool| {
        tool.rows([does(BURN_FUSES, [])
            .when([operand(["efuse-burn", "efuse-burn-key", "efuse-read-protect", "efuse-write-protect"])])
            .unless([flag(["--virt"]), operand(["qemu"])])
            .matches(&[
                "idf.py -p /dev/ttyUSB0 efuse-write-protect RD_DIS",
                "python $IDF_PATH/tools/idf.py efuse-burn JTAG_DISABLE",
            ])
            .ignores(&["idf.py build flash efuse-summary", "idf.py qemu efuse-burn JTAG_DISABLE"])])
    }),
];
