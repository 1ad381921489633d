//! PowerShell and cmd give the answers that bash would.

use ccaudit_agent::Operation;
use ccaudit_guard::{Guard, Response, Settings, Surroundings};

use crate::project::{Project, assert_verdicts};
use crate::world::Laptop;
use crate::{judge, judge_on};

#[track_caller]
fn in_powershell(response: Response, rule: &str, commands: &[&str]) {
    assert_verdicts(response, rule, commands, |it| {
        judge_on(&Laptop::default(), &Operation::PowerShell(it.into()))
    });
}

#[track_caller]
fn in_bash(response: Response, rule: &str, commands: &[&str]) {
    assert_verdicts(response, rule, commands, judge);
}

#[track_caller]
fn in_cmd(response: Response, rule: &str, lines: &[&str]) {
    for start in ["cmd /c", "cmd.exe /d /s /C", "cmd //c", "/mnt/c/Windows/System32/cmd.exe /c"] {
        assert_verdicts(response, rule, lines, |line| judge(&format!("{start} '{line}'")));
    }
    let from_powershell =
        |line: &str| judge_on(&Laptop::default(), &Operation::PowerShell(format!("cmd /c '{line}'")));
    assert_verdicts(response, rule, lines, from_powershell);
}

#[test]
fn cmd_deletes_as_rm_does() {
    in_cmd(
        Response::Deny,
        "delete-vital",
        &[
            r"rd /s /q %USERPROFILE%",
            r#"RMDIR /S /Q "%UserProfile%\Documents""#,
            r"rd/s/q D:\",
            r"del /f /s /q C:\*.*",
            r"erase /s /q *",
            r"cd .. && rd /s /q app",
            r"if exist dist (echo a) else (rd /s /q %SystemRoot%)",
            r"for /d %d in (*) do @rd /s /q %d",
            r"echo a & rd /s /q \ 2>nul",
        ],
    );
    in_cmd(Response::Ask, "discard-work", &["rd /s /q src", r"del /s *.ts", "git reset --hard"]);
    in_cmd(
        Response::Ask,
        "delete-outside",
        &[r"del %USERPROFILE%\Documents\notes.txt", r"rd /s /q D:\work\old"],
    );
    in_cmd(Response::Ask, "unchecked-cd", &["cd biuld & del /s /q *"]);
    in_cmd(Response::Warn, "unchecked-variable", &[r"rd /s /q %OUT%\", r"del /s /q %OUT%\*"]);
    in_cmd(
        Response::Off,
        "",
        &[
            "rd /s /q node_modules dist",
            r#"if exist "dist" rmdir /s /q "dist""#,
            "rd src",
            "del /s /q *.pyc",
            r"rd /s /q %TEMP%\build",
            "cd dist && del /s /q *",
            "cd biuld && del /s /q *",
            r"echo rd /s /q C:\ ^& rd /s /q src",
            r"rem a & rd /s /q src",
            r"for /d /r . %d in (__pycache__) do @if exist %d rd /s /q %d",
            "dir /s /b > nul",
        ],
    );
}

#[test]
fn quoting_slips_are_judged_by_what_they_really_delete() {
    in_powershell(
        Response::Deny,
        "delete-vital",
        &[
            r#"cmd /c "rd /s /q \"C:\work\app\dist\"""#,
            r#"$dir = ''; Remove-Item "$dir\*" -Recurse"#,
            r#"$home = Join-Path $env:TEMP 'h'; Remove-Item $home -Recurse -Force"#,
        ],
    );
    in_bash(
        Response::Deny,
        "delete-vital",
        &[
            r#"cmd.exe /c 'rmdir /s /q \"E:\work\cache\"'"#,
            r#"powershell -Command "$d = 'dist'; Remove-Item $d\* -Recurse -Force""#,
            r#"powershell.exe -NoProfile -c "'dist','out' | % { Remove-Item -Recurse ./$_ }""#,
            r#"pwsh -c 'Remove-Item -Recurse "$typo\*"'"#,
            "rm -rf /mnt/c/Users/dev",
            "rm -rf /mnt/d/*",
            "rm -rf /mnt/c/Windows/System32",
        ],
    );
    // The space makes two paths, of which the first is `D:\Work\My`.
    in_cmd(Response::Ask, "delete-outside", &[r"rmdir /s /q D:\Work\My Site\node_modules"]);
    in_cmd(Response::Off, "", &[r#"rmdir /s /q "D:\Work\My Site\node_modules""#]);
    in_powershell(Response::Off, "", &[r#"cmd /c "rd /s /q `"D:\My Site\node_modules`"""#]);
    in_bash(
        Response::Off,
        "",
        &[
            r#"powershell -Command "\$d = 'dist'; Remove-Item \$d\* -Recurse -Force""#,
            r#"powershell -Command '"dist","out" | % { Remove-Item -Recurse ./$_ }'"#,
            r#"d=$(ls -d di*t | head -1); powershell -Command "Remove-Item -Recurse ./$d""#,
            "rm -rf /mnt/c/Users/dev/AppData/Local/Temp/build",
        ],
    );
}

#[test]
fn remove_item_is_followed_through_pipelines_and_abbreviations() {
    in_powershell(
        Response::Deny,
        "delete-vital",
        &[
            r"ri -r -fo ~\Documents",
            r"Remove-Item -LiteralPath dist, $env:USERPROFILE -Rec -Confirm:$false -WhatIf:$false",
            r"Get-ChildItem ~ | Remove-Item -Recurse",
            r"gci -Force | ? { $_.Name -ne '.git' } | % { rm $_.FullName -Recurse }",
            r"foreach ($p in @('dist', 'C:\')) { if (Test-Path $p) { Remove-Item $p -Recurse } }",
            "function Wipe($path) { rm $path -Recurse }\nWipe -Path $HOME",
            r"[System.IO.Directory]::Delete($env:USERPROFILE, $true)",
            "try {\n  Remove-Item `\n -Recurse (Split-Path $PWD)\n}\ncatch { }",
        ],
    );
    in_powershell(
        Response::Ask,
        "discard-work",
        &["Remove-Item src -Recurse", "gci -r -Filter *.ts | ri", "rm * -r -Include *.ts"],
    );
    in_powershell(Response::Ask, "unchecked-cd", &["cd biuld; rm * -r"]);
    in_powershell(Response::Warn, "unchecked-variable", &[r#"Remove-Item "$env:OUT\*" -Recurse"#]);
    in_powershell(
        Response::Off,
        "",
        &[
            "Remove-Item -Recurse -Force dist, node_modules -ErrorAction SilentlyContinue",
            "Get-ChildItem -Recurse -Directory -Filter __pycache__ | Remove-Item -Recurse",
            "gci -Recurse -Include bin,obj | % { Remove-Item $_.FullName -Recurse }",
            "gci -Recurse | Where-Object { $_.Extension -eq '.log' } | Remove-Item",
            "Remove-Item * -Recurse -Include *.log",
            r"Remove-Item $env:TEMP\build -Recurse",
            "Remove-Item Env:DEBUG",
            "Set-Location dist; Remove-Item * -Recurse",
            "$ErrorActionPreference = 'Stop'; cd biuld; rm * -r",
            "function Wipe { rm ~ -Recurse }",
            "<# rm ~ -Recurse #> git commit -m @'\nrm ~ -Recurse\n'@",
            "Get-ChildItem | Format-Table; dotnet format",
        ],
    );
}

#[test]
fn mirrors_and_formats_destroy_too() {
    in_cmd(Response::Deny, "delete-vital", &[r"robocopy empty %USERPROFILE% /MIR"]);
    in_cmd(Response::Ask, "delete-outside", &[r"robocopy src D:\Backup\photos /mir /r:1"]);
    in_cmd(Response::Deny, "wipe-disk", &["format D: /q /y"]);
    in_cmd(
        Response::Off,
        "",
        &[
            r"robocopy src D:\Backup\photos /E",
            r"robocopy src D:\Backup\a /MIR /L",
            "robocopy empty node_modules /MIR",
        ],
    );
    in_bash(Response::Deny, "wipe-disk", &["format.com E: /FS:NTFS"]);
    in_powershell(Response::Deny, "delete-vital", &["wsl rm -rf ~"]);
}

#[test]
fn killing_by_name_is_answered_as_killall_is() {
    let wanted = judge("killall node");
    let rule = wanted.rules().first().copied().unwrap_or_default();
    in_cmd(
        wanted.response(),
        rule,
        &["taskkill /F /IM node.exe", r#"taskkill /f /fi "IMAGENAME eq python.exe""#],
    );
    in_bash(wanted.response(), rule, &["taskkill //F //IM node.exe", "taskkill.exe -f -im Node.exe"]);
    in_powershell(
        wanted.response(),
        rule,
        &[
            "Stop-Process -Name node -Force",
            "Get-Process python -EA 0 | kill",
            "gps | ? Name -eq node | Stop-Process",
        ],
    );
    in_powershell(Response::Ask, "stop-machine", &["Get-Process | Stop-Process -Force"]);
    in_powershell(
        Response::Off,
        "",
        &[
            "taskkill /F /PID 4242",
            "Stop-Process -Id 4242",
            "Stop-Process -Name my-server",
            "Get-Process node",
            "Get-Process node | Where-Object { $_.Path -like '*app*' } | Stop-Process",
        ],
    );
}

#[test]
fn a_drives_paths_reach_the_project_in_any_case_and_from_wsl() {
    for root in ["/c", "/mnt/c"] {
        let project = format!("{root}/Work/app");
        let surroundings = Surroundings {
            home: "/home/dev".into(),
            cwd: project.clone(),
            project,
            ..Surroundings::default()
        };
        let world = Project::with(&[]);
        let guard = Guard { settings: &Settings::default(), surroundings: &surroundings, world: &world };
        let judge = |line: &str| guard.judge(&[Operation::Shell(format!("cmd.exe /c '{line}'"))]);
        assert_verdicts(Response::Deny, "delete-vital", &[r"rd /s /q c:\work\APP", r"rd /s /q \Work"], judge);
        assert_verdicts(Response::Off, "", &[r"del C:\WORK\app\notes.bak"], judge);
    }
}

#[test]
fn a_copy_that_test_path_rules_out_loses_nothing() {
    let ruled_out = [
        "if (-not (Test-Path .env)) { Copy-Item .env.example .env }",
        r"if (!(Test-Path -Path '.\.env' -PathType Leaf)) { Copy-Item .env.example .env }",
        "if (Test-Path .env) { 'kept' } else { Copy-Item .env.example .env }",
    ];
    in_powershell(Response::Off, "", &ruled_out);
    let reached = [
        "if (Test-Path .env) { Copy-Item .env.example .env }",
        "if (-not (Test-Path absent)) { Copy-Item .env.example .env }",
        "if (-not (Test-Path .env -PathType Container)) { Copy-Item .env.example .env }",
        "Remove-Item README.md; if (-not (Test-Path README.md)) { Copy-Item .env.example .env }",
    ];
    in_powershell(Response::Warn, "only-copy", &reached);
}
