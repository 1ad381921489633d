//! Recognises the lines that show that a program crashed.

/// Whether a line is what a runtime or a shell prints when a program dies or cannot start.
pub fn looks_like_crash(text: &str) -> bool {
    const STARTS: &[&str] = &[
        "Traceback (most recent call last)",
        "Fatal Python error",
        "FATAL ERROR",
        "fatal error:",
        "fatal runtime error",
        "fatal:",
        "panic:",
        "Node.js v",
        "Killed",
        "Terminated",
        "Aborted",
    ];
    const PARTS: &[&str] = &[
        "Segmentation fault",
        "Bus error",
        "Illegal instruction",
        "core dumped",
        "command not found",
        ": not found",
        " Killed ",
        "out of memory",
        "Sanitizer:",
    ];
    let text = text.trim_start();
    STARTS.iter().any(|start| text.starts_with(start)) || PARTS.iter().any(|part| text.contains(part))
}
