//! Windows: its two shells, its paths, and its own programs.

mod cmd;
mod cmd_builtins;
mod paths;
mod powershell;
mod programs;
