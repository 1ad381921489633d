//! Pairs the questions that an agent asked with the user's answers.
//!
//! This goes by the shape of the data, since a stored answer may be older than the record of its agent.

use serde_json::Value;

/// `input` is the asking tool's, and `reply` the text of a [`UserAnswer`](crate::UserAnswer). Empty if the reply
/// answers no question, as with feedback on a plan.
pub fn pair_with_answers(input: &Value, reply: &str) -> Vec<(String, String)> {
    if input.get("plan").is_some() {
        return Vec::new();
    }
    let questions = input["questions"].as_array().map_or(&[][..], Vec::as_slice);
    let Ok(fields) = crate::bounded_json::parse_object(reply.as_bytes()) else {
        let asked: Vec<&str> = questions.iter().chain([input]).filter_map(question_text).collect();
        return if asked.is_empty() { Vec::new() } else { vec![(asked.join("\n"), reply.to_owned())] };
    };
    let answers = fields.get("answers").and_then(Value::as_object).unwrap_or(&fields);
    let pair = |(key, answer): (&String, &Value)| {
        // An answer's key is its question's id, position or text.
        let question = questions
            .iter()
            .find(|question| question["id"] == *key)
            .or_else(|| questions.get(key.parse::<usize>().ok()?));
        (question.and_then(question_text).unwrap_or(key).to_owned(), answer_text(answer))
    };
    answers.iter().map(pair).collect()
}

fn question_text(question: &Value) -> Option<&str> {
    question["question"].as_str().or(question["message"].as_str())
}

fn answer_text(answer: &Value) -> String {
    match answer.get("answers").unwrap_or(answer) {
        Value::String(text) => text.clone(),
        Value::Array(choices) => choices.iter().map(answer_text).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}
