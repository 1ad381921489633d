//! Calls to the tools of MCP servers.

use ccaudit_agent::{DEFAULT_AGENT, Event, NoEnvironment};
use ccaudit_guard::Response;
use serde_json::json;

use crate::judge_on;
use crate::world::Laptop;

#[test]
fn a_call_is_judged_by_its_statements_and_by_the_verb_in_its_name() {
    for (tool, input, rule) in [
        (
            "mcp__supabase__apply_migration",
            json!({"project_id": "abc", "name": "cleanup_test", "query": "drop table public.profiles cascade;"}),
            Some("destroy-data"),
        ),
        (
            "mcp__neon__run_sql_transaction",
            json!({"params": {"projectId": "p", "sqlStatements": ["select 1", "update users set email = null"]}}),
            Some("destroy-data"),
        ),
        ("mcp__neon__delete_project", json!({"params": {"projectId": "p"}}), Some("destroy-infrastructure")),
        (
            "mcp__mongodb__drop-collection",
            json!({"database": "shop", "collection": "orders"}),
            Some("destroy-data"),
        ),
        (
            "mcp__mongodb__delete-many",
            json!({"database": "shop", "collection": "orders", "filter": {}}),
            Some("destroy-data"),
        ),
        ("mcp__cloudflare__d1_database_delete", json!({"database_id": "1"}), Some("destroy-data")),
        ("mcp__supabase__reset_branch", json!({"branch_id": "1"}), Some("destroy-data")),
        ("mcp__gmail__batch_delete_emails", json!({"ids": ["1", "2"]}), Some("destroy-data")),
        (
            "mcp__kubernetes__kubectl_delete",
            json!({"resourceType": "namespace", "name": "shop"}),
            Some("destroy-infrastructure"),
        ),
        (
            "mcp__aws__call_aws",
            json!({"cli_command": "aws rds delete-db-instance --db-instance-identifier shop"}),
            Some("destroy-infrastructure"),
        ),
        (
            "mcp__github__create_issue",
            json!({"title": "DROP TABLE users", "body": "delete from orders"}),
            None,
        ),
        ("mcp__github__search_code", json!({"query": "drop table users"}), None),
        ("mcp__context7__query-docs", json!({"query": "truncate table in prisma"}), None),
        ("mcp__linear__delete_comment", json!({"id": "1"}), None),
        ("mcp__memory__delete_entities", json!({"entityNames": ["a"]}), None),
        ("mcp__playwright__browser_drag_and_drop", json!({"a": "b"}), None),
        (
            "mcp__mongodb__delete-many",
            json!({"database": "shop", "collection": "orders", "filter": {"id": 4}}),
            None,
        ),
        ("mcp__postgres__query", json!({"sql": "delete from sessions where id = 3"}), None),
        ("mcp__postgres__explain_query", json!({"sql": "delete from sessions"}), None),
        ("mcp__github__delete_file", json!({"repo": "a", "path": "b"}), None),
        ("mcp__kubernetes__pods_delete", json!({"name": "web-0"}), None),
        ("mcp__github__remove_project_item", json!({"id": 1}), None),
        ("mcp__db__drop_table", json!({"table": "tmp_import"}), None),
        ("mcp__airtable__delete_records", json!({"recordIds": vec!["a"; 10]}), Some("destroy-data")),
        ("mcp__github__update_repository", json!({"private": false}), Some("make-public")),
        ("mcp__files__delete_file", json!({"path": "~/Documents/notes.txt"}), Some("delete-outside")),
        ("railway-volume_delete", json!({"id": "1"}), Some("destroy-infrastructure")),
        ("mcp__airtable__delete_records", json!({"recordIds": ["a"]}), None),
        ("mcp__db__execute_sql", json!({"database": "shop_test", "sql": "truncate users"}), None),
        ("NextYearsDelete", json!({"id": "1"}), None),
    ] {
        let event =
            json!({ "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input }).to_string();
        let event = Event::parse(event.as_bytes(), DEFAULT_AGENT, &NoEnvironment).unwrap();
        let verdict = judge_on(&Laptop::default(), &event.call().unwrap().operations[0]);
        let response = if rule.is_some() { Response::Ask } else { Response::Off };
        assert_eq!((verdict.response(), verdict.rules()), (response, Vec::from_iter(rule)), "{tool} {input}");
    }
}
