//! Windows: its two shells, its paths, and its own programs.

mod cmd;
mod cmdlets;
mod paths;
mod powershell;
mod programs;
mod tokens;
