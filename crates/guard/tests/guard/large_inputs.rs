//! The answers to inputs that would not fit in memory if all of their tokens were kept.

use ccaudit_agent::Operation;
use ccaudit_guard::{Response, Verdict};

use crate::world::Laptop;
use crate::{assert_rule, judge_on};

fn write(path: &str, content: String) -> Verdict {
    judge_on(&Laptop::default(), &Operation::Write { path: path.into(), content })
}

#[test]
fn long_data_is_passed_over_and_the_code_after_it_is_read() {
    let rows = "{'a':(1,'b')},".repeat(120_000);
    assert_eq!(write("a.py", format!("a = [{rows}]")).response(), Response::Off);
    let rows = "a:[1,2],".repeat(150_000);
    let code = format!("a = {{{rows}}};\nrequire('child_process').exec('rm -rf ~')");
    assert_eq!(write("a.js", code).rules(), ["dangerous-content"]);
}

#[test]
fn code_with_too_many_tokens_is_a_question() {
    assert_eq!(write("a.py", format!("a = [{}]", "[a],".repeat(400_000))).rules(), ["too-complex"]);
}

#[test]
fn words_in_backticks_and_here_documents_count_towards_the_limit() {
    let documents = format!("cat <<E\n{}\nE\n", "$(a)".repeat(45_000)).repeat(2);
    let backticks = format!("echo {}", "`a a a a`".repeat(21_000));
    assert_rule(Response::Ask, "too-complex", &[&documents, &backticks]);
}
