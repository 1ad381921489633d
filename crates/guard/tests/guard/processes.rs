//! Commands that kill processes.

use ccaudit_guard::Response;

use crate::{assert_all, assert_rule};

#[test]
fn killing_every_process_of_a_shared_program_asks() {
    assert_rule(
        Response::Ask,
        "kill-by-name",
        &[
            "pkill -9 -f node; npm run dev",
            "pkill -f python3 || true",
            "kill -9 $(ps aux | grep '[n]ode' | awk '{print $2}')",
            "ps -ef | grep java | grep -v grep | awk '{print $2}' | xargs -r kill -9",
            "for p in $(pgrep python); do kill $p; done",
            r#"pgrep -f "vite|node" | while read pid; do kill -9 "$pid"; done"#,
            "sudo killall -KILL node",
            "docker rm -f $(docker ps -aq)",
            "ps aux | awk '/node/ && !/awk/ {print $2}' | xargs kill",
        ],
    );
}

#[test]
fn killing_a_process_of_the_project_is_silent() {
    assert_all(
        Response::Off,
        &[
            r#"pkill -f "node dist/server.js""#,
            r#"pkill -f "python manage.py runserver""#,
            "pkill -f 'python.*uvicorn'",
            r#"pkill -f "node.*vite""#,
            "pkill nodemon",
            "ps aux | grep node | grep 'my-api' | awk '{print $2}' | xargs kill",
            r#"ps aux | grep "next dev" | grep -v grep | awk '{print $2}' | xargs kill"#,
            "pgrep -fl node; kill 4242",
            "pkill -P $$ node",
            "kill $(lsof -ti tcp:3000 -sTCP:LISTEN)",
            "docker exec web pkill node",
            "docker rm -f $(docker ps -aq --filter name=shop)",
            "docker rm $(docker ps -aq -f status=exited)",
            "pkill -0 node",
        ],
    );
}
