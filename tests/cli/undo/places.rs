//! Unusual repositories and files, and undo from outside the project.

use super::*;

#[track_caller]
fn lose_and_undo(sandbox: &Sandbox, accident: &str) {
    let before = tree(sandbox);
    Agent::new(sandbox, "s").turn("go", |agent| agent.unknown_program(accident));
    assert_ne!(tree(sandbox), before, "{accident}");
    let ran = undo(sandbox, "");
    assert_eq!(tree(sandbox), before, "{accident}\n{ran}");
}

#[test]
fn undo_works_in_every_kind_of_repository() {
    let commit = "git add -A; git -c user.name=T -c user.email=t@example.com commit -qm one";
    for setup in [
        "git init -q".to_owned(),
        "git init -q; chmod 1777 .".to_owned(),
        format!("git init -q --object-format=sha256; {commit}"),
        format!(
            "cd src; git init -q; {commit}; cd ..; git init -q; git submodule -q add ./src src; {commit}"
        ),
        format!("git init -q; {commit}; mv ../project ../main; git -C ../main worktree add -q ../project"),
    ] {
        let sandbox = sandbox();
        for number in 0..40 {
            sandbox.write(format!("src/{number}.py"), number.to_string());
        }
        sandbox.shell(&setup);
        sandbox.write("src/notes.md", "mine\n");
        lose_and_undo(&sandbox, "rm src/1*; sed -i s/2/x/ src/*.py; echo > src/notes.md");
    }
}

#[test]
fn a_folder_is_restored_after_a_link_to_a_similar_folder_replaced_it() {
    let sandbox = project();
    sandbox.shell("cp -a src ../other; echo changed > ../other/b.py");
    let (other, before) = (tree_of(&sandbox.root.join("other")), tree(&sandbox));
    let accident = "rm src/a.py src/b.py; rmdir src; ln -s ../other src";
    lose_and_undo(&sandbox, accident);
    Agent::new(&sandbox, "t").turn("go", |agent| drop(agent.bash(accident)));
    undo(&sandbox, "");
    assert_eq!((tree_of(&sandbox.root.join("other")), tree(&sandbox)), (other, before));
}

#[test]
fn a_pipe_is_never_read_and_a_file_that_it_replaced_comes_back() {
    let sandbox = project();
    sandbox.shell("mkfifo pipe");
    lose_and_undo(&sandbox, "rm .env; mkfifo .env");
}

#[test]
fn a_huge_sparse_file_is_named_and_not_read() {
    let sandbox = project();
    sandbox.shell("truncate -s 10G disk.img");
    let agent = Agent::new(&sandbox, "s");
    agent.turn("go", |agent| agent.unknown_program("rm .env"));
    undo(&sandbox, "");
    assert!(sandbox.exists(".env") && agent.notices().contains("`disk.img`"), "{}", agent.notices());
}

#[test]
fn a_path_finds_its_project_from_anywhere_even_if_the_project_is_gone() {
    let sandbox = project();
    let before = tree(&sandbox);
    Agent::new(&sandbox, "s").turn("go", |agent| agent.unknown_program("rm .env"));
    sandbox.shell("cd ~; ccaudit undo --yes ../project/.env");
    assert_eq!(tree(&sandbox), before);

    let agent = Agent::new(&sandbox, "t");
    agent.announce("mystery --go");
    sandbox.shell("cd ..; rm -rf project; ccaudit undo --yes project");
    assert_eq!(tree(&sandbox), before);
}

#[test]
fn a_file_that_was_written_through_a_link_comes_back_by_the_links_name() {
    let sandbox = project();
    sandbox.shell("mv .env ../shared.env; ln -s ../shared.env .env");
    Agent::new(&sandbox, "s").turn("go", |agent| drop(agent.bash("echo x > .env")));
    undo(&sandbox, ".env");
    assert_eq!(sandbox.read("../shared.env"), "PORT=3000\n");
}

#[test]
fn two_undos_at_once_both_succeed() {
    let sandbox = project();
    let before = tree(&sandbox);
    Agent::new(&sandbox, "s").turn("go", |agent| agent.unknown_program("rm -r src .env; touch new"));
    // The second runs while the first waits for its answer.
    let answer = "for _ in {1..600}; do grep -qs y/N ../screen && break; sleep 0.1; done; ccaudit undo --yes >&2; echo y";
    sandbox.shell(&format!("({answer}) | timeout 60 script -qefc 'ccaudit undo' ../screen"));
    assert_eq!(tree(&sandbox), before);
}
